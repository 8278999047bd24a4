// Sixteen linear models that share their sparse rows. Each feature has a lane for each model.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace poolwise::simd {

inline constexpr std::size_t kModelLanes = 16;
using ModelLanes = std::array<float, kModelLanes>;

struct SparseEntry {
  std::uint32_t index;
  float value;
};

struct alignas(64) LaneFeature {
  ModelLanes weights{};
  ModelLanes gains{};  // Each multiplies the steps of its weight.
};

// Sums value x weight into `margins`, and value^2 x gain into `squares`.
void SumLanes(std::span<const SparseEntry> row, const LaneFeature* features, float* margins,
              float* squares);
// Adds step x value x gain to each weight.
void StepLanes(std::span<const SparseEntry> row, const float* steps, LaneFeature* features);

}  // namespace poolwise::simd
