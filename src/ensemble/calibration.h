#pragma once

#include <span>

#include "base/regression_loss.h"
#include "learners/problem.h"

namespace poolwise {

// Turns a task's score into the probability that its first class wins.
struct Sigmoid {
  float slope = 2;
  float offset = 0;
};

// How a task's out-of-fold scores fared. Losses are sums over the rows' weights, times the
// class costs of the problem's metric. A regression has no sigmoid, and both are its own loss.
struct Validation {
  Sigmoid sigmoid;
  double errors = 0;
  double loss = 0;
  double weight = 0;
};

// Platt (1999) scaling, with his smoothed targets and a slope that is never negative.
class Calibrator {
 public:
  Calibrator(const Problem& problem, BinaryTask task);
  // `scores` follows `RowsOf(task)`, and is padded.
  Validation Fit(std::span<const float> scores) const;

 private:
  Sigmoid Solve(std::span<const float> scores) const;

  std::optional<RegressionLoss> regression_;
  AlignedVector<float> truths_;
  AlignedVector<float> targets_;
  AlignedVector<float> weights_;  // zero for the folds that are never held out
  AlignedVector<float> costs_;    // These are the weights times the class costs.
  float log_cost_ratio_ = 0;
  double firsts_ = 0;
  double seconds_ = 0;
};

}  // namespace poolwise
