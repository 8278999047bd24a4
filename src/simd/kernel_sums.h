// Fused Gaussian kernel sums: no kernel value ever leaves the registers.
#pragma once

#include <numbers>
#include <span>

#include "base/matrix.h"
#include "simd/points.h"

namespace poolwise::simd {

// Points times sqrt(gamma * kGaussianUnit) have the kernel 2^(-D/2), which the tile yields
// directly.
inline constexpr double kGaussianUnit = 2 * std::numbers::log2e;

// Each side comes in float for the tile, and in double for the pairs that float cannot hold.
struct Sources {
  MatrixView<const float> rows;  // from RowPoints
  MatrixView<const double> exact;
  std::span<const float> weights;
  float farthest_offset;  // from RowPoints
};
struct Targets {
  const LanePoints& lanes;
  MatrixView<const double> exact;
  // A target's sum must not depend on how many others there are, not even in its last bit.
  bool separate;
};

// Adds sum_i weight_i k(source_i, target_j) to sums[j], of which there are `lanes.padded()`. The
// kernel is k = 2^(-D/2), or k + k^4 + k^16 with `three_widths`.
void AddKernelSums(const Sources& sources, const Targets& targets, bool three_widths,
                   std::span<double> sums);

// From the differences, in double: zero for equal points, whatever their size.
double ExactSquaredDistance(std::span<const double> left, std::span<const double> right);
double ExactManhattanDistance(std::span<const double> left, std::span<const double> right);
double ExactDot(std::span<const double> left, std::span<const double> right);

}  // namespace poolwise::simd
