// The best split of one binned column, for targets of any width. With one-hot targets the gain is
// Gini's; with gradients it is boosting's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/matrix.h"
#include "simd/points.h"

namespace poolwise::simd {

inline constexpr std::size_t kBins = 256;

// The columns that a target matrix needs for `count` values.
constexpr std::size_t TargetWidth(std::size_t count) {
  return count <= 8 ? RoundUp(count, 4) : Padded(count);
}

// The rows of a node. Row i of `targets` and of `masses` belongs to table row rows[i].
struct NodeRows {
  std::span<const std::uint32_t> rows;
  MatrixView<const float> targets;
  std::span<const float> masses;
  std::span<const float> total_target;
  float total_mass;
};

// A side scores |sum of targets|^2 / (mass + ridge), and needs at least `min_mass`.
struct SplitRule {
  float ridge;
  float min_mass;
};

struct BinSplit {
  float score = -1;  // of both sides together; negative if there is no split
  std::uint8_t last_left = 0;
  std::uint8_t first_right = 0;
};

// Copies the listed rows of `targets` side by side, and writes their sum.
void GatherRows(MatrixView<const float> targets, std::span<const std::uint32_t> rows,
                MatrixView<float> gathered, std::span<float> total);

// `scratch` has kBins + 1 rows as wide as the targets. It is all zeros before and after.
BinSplit BestBinSplit(std::span<const std::uint8_t> column, const NodeRows& node, SplitRule rule,
                      MatrixView<float> scratch);

}  // namespace poolwise::simd
