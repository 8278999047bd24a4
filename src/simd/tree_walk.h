// Sends many rows down a tree at once.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "base/matrix.h"
#include "simd/points.h"

namespace poolwise::simd {

// Rows go down a tree in groups of this many, so their codes and leaves are padded to a multiple.
inline constexpr std::size_t kWalkRows = 64;
inline constexpr std::size_t kMaxLeaves = 256;
// A split on a set tells this many bins apart.
inline constexpr std::size_t kSetBins = 128;

// A tree is a list of these. All rows start in leaf 0, and split number i moves some of the rows of
// its `leaf` to the new leaf i + 1.
struct BinSplit {
  enum class Kind : std::uint8_t {
    kAbove,           // The bins above `limit` move.
    kAboveOrMissing,  // The bins above `limit`, which is not 0, move, and so does bin 0.
    kSet,             // The bins whose bit is in `set` move.
  };

  // Taking 1 from every bin makes bin 0 the highest.
  std::uint8_t Shifted(std::uint8_t bin) const { return bin - static_cast<std::uint8_t>(kind); }
  bool Moves(std::uint8_t bin) const {
    if (kind == Kind::kSet) return ((set[bin % kSetBins / 8] >> (bin % 8U)) & 1U) != 0;
    return Shifted(bin) > Shifted(limit);
  }

  std::uint32_t feature = 0;
  std::uint8_t leaf = 0;
  Kind kind = Kind::kAbove;
  std::uint8_t limit = 0;
  std::array<std::uint8_t, kSetBins / 8> set{};
};

// The columns of a matrix with a row of `outputs` scores for each input, padded for the kernels.
constexpr std::size_t ScoreWidth(std::size_t outputs) {
  return outputs == 1 ? 1 : outputs <= 8 ? RoundUp(outputs, 4) : Padded(outputs);
}

// Writes the leaves of the rows from `first_row` on. `codes` has a row for each feature.
void FindLeaves(std::span<const BinSplit> tree, MatrixView<const std::uint8_t> codes,
                std::size_t first_row, std::span<std::uint8_t> leaves);

// Adds row leaves[i] of `values` to row i of `scores`.
void AddLeafValues(MatrixView<const float> values, const std::uint8_t* leaves,
                   MatrixView<float> scores);

// Adds row i of `rows` to row leaves[i] of `sums`. Rows are twice as wide as a row of scores.
void SumByLeaf(MatrixView<const float> rows, const std::uint8_t* leaves, MatrixView<float> sums);

}  // namespace poolwise::simd
