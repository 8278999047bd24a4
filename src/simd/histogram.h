// The inner loops of growing a tree: summing gradients by bin, and finding the best threshold.
//
// A row carries a gradient and a Hessian for each of 1, 4 or 8 channels, as whole numbers. Sums of
// those are exact, so they do not depend on how the rows were divided among threads, and a node's
// histogram minus one child's is exactly the other child's.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/tree_walk.h"

namespace poolwise::simd {

inline constexpr std::size_t kMaxChannels = 8;
// The sizes of all rows' numbers add up to about this at most, so no sum overflows 32 bits.
inline constexpr double kQuantizedTotal = 1 << 30;

// The Hessian is never negative, so two of these can be added as one 64-bit number.
struct alignas(8) GradientPair {
  GradientPair& operator+=(GradientPair other) {
    hessian += other.hessian;
    gradient += other.gradient;
    return *this;
  }
  GradientPair& operator-=(GradientPair other) {
    return *this += {-other.hessian, -other.gradient};
  }

  std::int32_t hessian = 0;
  std::int32_t gradient = 0;
};

// A histogram is made of groups of features. A group holds, bin by bin, this many pairs: the
// channels of its first feature, then of its second, and so on.
inline constexpr std::size_t kGroupPairs = 16;

// A row that a tree learns from.
struct alignas(8) SampledRow {
  std::uint32_t row;    // This is its place in the table.
  std::uint32_t place;  // This is its place among the sample's gradients.
};

// The rows of one node.
struct NodeRows {
  std::span<const SampledRow> rows;
  const GradientPair* gradients;
  std::size_t channels;
};

// A feature's bin for each row of the table, and where its bin 0 lies in a histogram.
struct DenseFeature {
  const std::uint8_t* codes;
  std::size_t offset;
};

// For features that are mostly in one bin, the histogram cells that each row has outside it. Those
// of row i are from cells[starts[i]] up to cells[starts[i + 1]].
struct SparseRows {
  std::span<const std::uint32_t> starts;
  std::span<const std::uint32_t> cells;
};

// Adds the rows to `histogram`, and to the `total` of each channel.
void AddToHistogram(const NodeRows& node, std::span<const DenseFeature> dense,
                    const SparseRows& sparse, GradientPair* histogram, GradientPair* total);

// Adds `part` to `sum`, or subtracts it.
void MergeHistograms(std::span<const GradientPair> part, bool subtract, GradientPair* sum);

// Gives what each feature of a group lacks of `total` to the bin in `usual_bins`.
void FillUsualBins(std::span<GradientPair> group, std::span<const std::uint8_t> usual_bins,
                   std::span<const GradientPair> total);

// A side scores the sum over its channels of gradient^2 / (Hessian + ridge). Its Hessians must add
// up to `min_hessian`. Both are positive.
struct SplitRule {
  float ridge;
  float min_hessian;
};

// The best threshold of each feature of a group, at the place of its first channel.
struct Thresholds {
  static constexpr std::int32_t kMissingAbove = 256;
  // This adds up the two sides, and is negative if no split is allowed.
  std::array<float, kGroupPairs> scores;
  // This is the last bin of the lower side, plus kMissingAbove if bin 0 goes with the upper one.
  std::array<std::int32_t, kGroupPairs> limits;
};

Thresholds FindThresholds(std::span<const GradientPair> group, bool has_missing,
                          std::span<const GradientPair> total, SplitRule rule);

// Puts the rows that stay before those that move, each in their order, and returns how many stay.
// `scratch` has room for all of them.
std::size_t PartitionRows(const BinSplit& split, const std::uint8_t* codes,
                          std::span<SampledRow> rows, SampledRow* scratch);

}  // namespace poolwise::simd
