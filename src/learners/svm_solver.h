#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "learners/kernel_cache.h"
#include "learners/svm_dual.h"

namespace poolwise {

// Solves one task's SVM for many folds and settings. Held-out rows are bounded to zero, so every
// fold uses the same kernel rows, and the residuals give their decision values.
class SvmSolver {
 public:
  SvmSolver(const Job& job, const SharedDistances& distances, const TaskRows& task);

  // `warm` continues from the last solution, which had the same gamma, epsilon and fold and a lower
  // cost.
  void Solve(float gamma, float epsilon, double cost, std::size_t fold, bool warm);

  std::span<const double> multipliers() const { return dual_.multipliers; }
  double bias() const { return bias_; }
  std::span<const float> Scores();

 private:
  float Goal(std::size_t row) const {
    return regresses_ ? task_.targets[row] : 2 * task_.targets[row] - 1;
  }
  void Restart(std::size_t fold);
  void Stretch(double max_factor);
  Indices ChooseWorkingSet(const Indices& last) const;
  void OptimizePart(const Indices& rows, float tolerance, std::size_t& steps);
  void SetBias(double fallback);

  const Job& job_;
  const TaskRows& task_;
  bool regresses_;
  KernelCache kernel_;
  SvmDual dual_;
  double cost_ = 0;
  double bias_ = 0;
  AlignedVector<float> weights_;
  AlignedVector<float> scores_;
  AlignedVector<float> part_kernel_;
};

}  // namespace poolwise
