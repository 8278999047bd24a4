// Prints one core's best rate of float multiply-adds, in GFLOP/s, on the instruction set in use.
#include <algorithm>
#include <array>
#include <chrono>
#include <iostream>

#include "poolwise/runtime.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fma_peak.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// Returns the operations done. Twelve chains cover the latency of two units.
double Spin(float factor, float* sink) {
  constexpr std::size_t kChains = 12;
  constexpr std::size_t kSteps = 5'000'000;
  std::array<Vector, kChains> sums;
  for (std::size_t i = 0; i < kChains; ++i) sums[i] = All(static_cast<float>(i));
  const Vector scale = All(factor);
  for (std::size_t step = 0; step < kSteps; ++step) {
    HWY_UNROLL(12)
    for (std::size_t i = 0; i < kChains; ++i) sums[i] = hn::MulAdd(sums[i], scale, scale);
  }
  for (const Vector sum : sums) *sink += Total(sum);
  return 2.0 * kChains * kSteps * kLanes;
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {
HWY_EXPORT(Spin);
double Peak() {
  double best = 0;
  float sink = 0;
  for (int round = 0; round < 30; ++round) {
    const auto start = std::chrono::steady_clock::now();
    const double operations = HWY_DYNAMIC_DISPATCH(Spin)(0.5F, &sink);
    const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, operations / time.count());
  }
  return best;
}
}  // namespace poolwise::simd

int main() { std::cout << poolwise::simd::Peak() << ' ' << poolwise::InstructionSet() << '\n'; }
#endif
