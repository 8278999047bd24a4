// Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005).
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "base/matrix.h"
#include "simd/points.h"
#include "simd/svm_steps.h"

namespace poolwise {

// An SVM's dual problem, or a part of it. The multipliers b = y * alpha are signed, and the
// residuals are y - K b.
struct SvmDual {
  static constexpr float kBarrier = 1e30F;

  // The highest residual of a multiplier that may rise, and the lowest of one that may fall. At the
  // optimum the first is not above the second.
  struct Extremes {
    float gap() const { return highest - lowest; }
    float highest;
    float lowest;
  };

  explicit SvmDual(std::size_t size)
      : multipliers(size),
        lower(size),
        upper(size),
        residuals(simd::Padded(size)),
        rise_barriers(residuals.size(), -kBarrier),
        fall_barriers(residuals.size(), kBarrier) {}

  std::size_t size() const { return multipliers.size(); }
  bool IsFree(std::size_t row) const { return rise_barriers[row] == fall_barriers[row]; }
  void SetBarriers(std::size_t row) {
    rise_barriers[row] = multipliers[row] < upper[row] ? 0 : -kBarrier;
    fall_barriers[row] = multipliers[row] > lower[row] ? 0 : kBarrier;
  }

  // Moves two multipliers at a time until the gap is under `tolerance`, or `steps` has counted down
  // to zero. `kernel(i)` is a padded row of the kernel matrix, valid through its next call.
  template <typename Kernel>
  Extremes Optimize(Kernel kernel, float tolerance, std::size_t& steps) {
    simd::Choice rising = simd::StepAndChooseFirst(0, rise_barriers.data(), rise_barriers.data(),
                                                   rise_barriers, residuals);
    for (;; --steps) {
      const std::size_t i = rising.row;
      const float* row_i = kernel(i);
      const auto [j, lowest] = simd::ChooseSecond(rising.value, row_i, fall_barriers, residuals);
      if (!(rising.value - lowest >= tolerance) || steps == 0) return {rising.value, lowest};
      const double curvature = std::max(2 * (1.0 - row_i[j]), 1e-12);
      const double room_i = upper[i] - multipliers[i];
      const double room_j = multipliers[j] - lower[j];
      const double step = std::min({(rising.value - residuals[j]) / curvature, room_i, room_j});
      multipliers[i] = step == room_i ? upper[i] : multipliers[i] + step;
      multipliers[j] = step == room_j ? lower[j] : multipliers[j] - step;
      SetBarriers(i);
      SetBarriers(j);
      rising = simd::StepAndChooseFirst(static_cast<float>(step), row_i, kernel(j), rise_barriers,
                                        residuals);
    }
  }

  std::vector<double> multipliers;
  std::vector<double> lower;
  std::vector<double> upper;
  AlignedVector<float> residuals;
  // A barrier is zero where the multiplier may rise, or fall. Elsewhere it is so large that the row
  // is never chosen.
  AlignedVector<float> rise_barriers;
  AlignedVector<float> fall_barriers;
};

}  // namespace poolwise
