#include "simd/sparse_lanes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/sparse_lanes.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

constexpr std::size_t kParts = kModelLanes / kLanes;

void SumLanes(std::span<const SparseEntry> row, const LaneFeature* features, float* margins,
              float* squares) {
  std::array<Vector, kParts> sums;
  std::array<Vector, kParts> square_sums;
  for (std::size_t p = 0; p < kParts; ++p) sums[p] = square_sums[p] = All(0);
  for (const auto [index, value] : row) {
    const LaneFeature& feature = features[index];
    for (std::size_t p = 0; p < kParts; ++p) {
      sums[p] = hn::MulAdd(All(value), Read(&feature.weights[p * kLanes]), sums[p]);
      square_sums[p] =
          hn::MulAdd(All(value * value), Read(&feature.gains[p * kLanes]), square_sums[p]);
    }
  }
  for (std::size_t p = 0; p < kParts; ++p) {
    Write(sums[p], margins + p * kLanes);
    Write(square_sums[p], squares + p * kLanes);
  }
}

void StepLanes(std::span<const SparseEntry> row, const float* steps, LaneFeature* features) {
  for (const auto [index, value] : row) {
    LaneFeature& feature = features[index];
    for (std::size_t lane = 0; lane < kModelLanes; lane += kLanes) {
      const Vector step = hn::Mul(All(value), Read(steps + lane));
      Write(hn::MulAdd(step, Read(&feature.gains[lane]), Read(&feature.weights[lane])),
            &feature.weights[lane]);
    }
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(SumLanes);
void SumLanes(std::span<const SparseEntry> row, const LaneFeature* features, float* margins,
              float* squares) {
  HWY_DYNAMIC_DISPATCH(SumLanes)(row, features, margins, squares);
}

HWY_EXPORT(StepLanes);
void StepLanes(std::span<const SparseEntry> row, const float* steps, LaneFeature* features) {
  HWY_DYNAMIC_DISPATCH(StepLanes)(row, steps, features);
}

}  // namespace poolwise::simd
#endif
