// Every learner of a regression minimises this loss of its errors.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "poolwise/metric.h"

namespace poolwise {

// This is Huber's loss on standardised targets. It is half the squared error, except that under the
// metric MAE it soon bends into a straight line.
class RegressionLoss {
 public:
  explicit RegressionLoss(std::optional<Metric> metric)
      : bend_(metric == Metric::kMae ? kBendOfMae : std::numeric_limits<float>::max()) {}

  float operator()(float error) const { return Slope(error) * (error - Slope(error) / 2); }
  float Slope(float error) const { return std::min(std::max(error, -bend_), bend_); }
  // Returns the curvature of the parabola that touches the loss from above, as in iteratively
  // reweighted least squares.
  float Curvature(float error) const { return bend_ / std::max(std::abs(error), bend_); }

 private:
  static constexpr float kBendOfMae = 0.1F;

  float bend_;
};

}  // namespace poolwise
