// Sequential minimal optimisation with second-order selection (Fan, Chen and Lin 2005).
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "learners/kernel_cache.h"

namespace poolwise {

// Works on signed multipliers b = y * alpha and on residuals y - K b. Held-out rows are bounded to
// zero, so every fold uses the same kernel rows, and the residuals give their decision values.
class SvmSolver {
 public:
  SvmSolver(const Job& job, const SharedDistances& distances, const DuelRows& duel);

  // `warm` continues from the last solution, which had the same gamma and fold and a lower cost.
  void Solve(float gamma, double cost, std::size_t fold, bool warm);

  std::span<const double> multipliers() const { return multipliers_; }
  double bias() const { return bias_; }
  std::span<const float> Scores();

 private:
  float Sign(std::size_t row) const { return 2 * duel_.targets[row] - 1; }
  double Upper(std::size_t row) const { return cost_ * weights_[row] * duel_.targets[row]; }
  double Lower(std::size_t row) const { return cost_ * weights_[row] * (duel_.targets[row] - 1); }
  void Restart(std::size_t fold);
  void Stretch(double most);
  void SetBarriers(std::size_t row);
  void SetBias(double fallback);

  const Job& job_;
  const DuelRows& duel_;
  KernelCache kernel_;
  double cost_ = 0;
  double bias_ = 0;
  AlignedVector<float> weights_;
  std::vector<double> multipliers_;
  AlignedVector<float> residuals_;
  // Zero where a multiplier is free to rise, or to fall; otherwise so large that it is never
  // chosen.
  AlignedVector<float> rise_barriers_;
  AlignedVector<float> fall_barriers_;
  AlignedVector<float> scores_;
};

}  // namespace poolwise
