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
// residuals are y - K b. A regression also pays `epsilon` |b|, which makes it ignore errors that
// small.
struct SvmDual {
  static constexpr float kBarrier = 1e30F;

  // The highest residual of a multiplier that may rise, and the lowest of one that may fall. At the
  // optimum the first is not above the second.
  struct Extremes {
    float gap() const { return highest - lowest; }
    float highest;
    float lowest;
  };

  SvmDual(std::size_t size, float epsilon)
      : epsilon(epsilon),
        multipliers(size),
        lower(size),
        upper(size),
        residuals(simd::Padded(size)),
        rise_barriers(residuals.size(), -kBarrier),
        fall_barriers(residuals.size(), kBarrier) {}

  std::size_t size() const { return multipliers.size(); }
  bool IsFree(std::size_t row) const { return rise_barriers[row] == fall_barriers[row]; }
  void SetBarriers(std::size_t row) {
    rise_barriers[row] =
        multipliers[row] < upper[row] ? (multipliers[row] < 0 ? epsilon : -epsilon) : -kBarrier;
    fall_barriers[row] =
        multipliers[row] > lower[row] ? (multipliers[row] > 0 ? -epsilon : epsilon) : kBarrier;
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
      // The objective has a kink at zero, so a step stops there.
      const double top = multipliers[i] < 0 ? 0 : upper[i];
      const double bottom = multipliers[j] > 0 ? 0 : lower[j];
      const double room_i = top - multipliers[i];
      const double room_j = multipliers[j] - bottom;
      const float gap = rising.value - (residuals[j] + fall_barriers[j]);
      const double step = std::min({gap / curvature, room_i, room_j});
      multipliers[i] = step == room_i ? top : multipliers[i] + step;
      multipliers[j] = step == room_j ? bottom : multipliers[j] - step;
      SetBarriers(i);
      SetBarriers(j);
      rising = simd::StepAndChooseFirst(static_cast<float>(step), row_i, kernel(j), rise_barriers,
                                        residuals);
    }
  }

  float epsilon;
  std::vector<double> multipliers;
  std::vector<double> lower;
  std::vector<double> upper;
  AlignedVector<float> residuals;
  // Where a multiplier may rise, or fall, its barrier is the slope of -epsilon |b|. Elsewhere it is
  // so large that the row is never chosen.
  AlignedVector<float> rise_barriers;
  AlignedVector<float> fall_barriers;
};

}  // namespace poolwise
