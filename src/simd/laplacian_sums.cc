#include "simd/laplacian_sums.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/laplacian_sums.cc"
#include <hwy/foreach_target.h>

#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

struct WeightedRow {
  const float* cells;
  float weight;
};

constexpr std::size_t kRowsAtOnce = 4;

template <std::size_t kVectors>
HWY_INLINE void AddLaplacianTile(const WeightedRow* rows, const Strip<kVectors>& strip,
                                 float* partial) {
  Tile<kVectors, kRowsAtOnce> distances;
  for (auto& own : distances) own.fill(All(0));
  for (std::size_t k = 0; k < strip.dimension; ++k) {
    HWY_UNROLL(4)
    for (std::size_t r = 0; r < kRowsAtOnce; ++r) {
      const Vector coordinate = All(rows[r].cells[k]);
      HWY_UNROLL(4)
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Vector gap = hn::AbsDiff(coordinate, Read(strip.columns[v] + k * kGroup));
        distances[v][r] = hn::MulAdd(gap, All(-std::numbers::log2e_v<float>), distances[v][r]);
      }
    }
  }
  HWY_UNROLL(4)
  for (std::size_t v = 0; v < kVectors; ++v) {
    const std::array kernel = Exp2(distances[v]);
    Vector sum = Read(partial + v * kLanes);
    HWY_UNROLL(4)
    for (std::size_t r = 0; r < kRowsAtOnce; ++r)
      sum = hn::MulAdd(All(rows[r].weight), kernel[r], sum);
    Write(sum, partial + v * kLanes);
  }
}

// `rows` are a whole number of tiles.
void AddNearSums(std::span<const WeightedRow> rows, const LanePoints& lanes,
                 std::span<double> sums) {
  constexpr std::size_t kRowsInFloat = 4 * kRowsAtOnce;
  [[maybe_unused]] const FlushTinyToZero flush;
  ForEachStrip(lanes, [&]<std::size_t kVectors>(const Strip<kVectors>& strip) {
    for (std::size_t row = 0; row < rows.size();) {
      alignas(64) std::array<float, kVectors * kLanes> partial{};
      for (const std::size_t end = std::min(rows.size(), row + kRowsInFloat); row < end;
           row += kRowsAtOnce) {
        AddLaplacianTile(&rows[row], strip, partial.data());
      }
      AddWidened(partial, &sums[strip.first]);
    }
  });
}

// Rounding to float moves a distance by at most 6e-8 (|x|_1 + |y|_1), and a target that is much
// further out than its source has a kernel value too small to matter. So only far sources need
// double.
void AddLaplacianSums(const Sources& sources, const Targets& targets, std::span<double> sums) {
  constexpr double kNear = 3;
  const std::vector<double> origin(sources.exact.columns());
  std::vector<WeightedRow> near;
  for (std::size_t i = 0; i < sources.exact.rows(); ++i) {
    if (simd::ExactManhattanDistance(sources.exact[i], origin) <= kNear) {
      near.push_back({sources.rows[i].data(), sources.weights[i]});
      continue;
    }
    for (std::size_t j = 0; j < targets.exact.rows(); ++j) {
      sums[j] += sources.weights[i] *
                 std::exp(-simd::ExactManhattanDistance(sources.exact[i], targets.exact[j]));
    }
  }
  near.resize(RoundUp(near.size(), kRowsAtOnce), {sources.rows.data(), 0});
  AddNearSums(near, targets.lanes, sums);
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(AddLaplacianSums);
void AddLaplacianSums(const Sources& sources, const Targets& targets, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(AddLaplacianSums)(sources, targets, sums);
}

}  // namespace poolwise::simd
#endif
