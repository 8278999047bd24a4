// Class costs say how much a mistake on a row of each class counts under a metric.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "poolwise/metric.h"

namespace poolwise {

// Choices between models are made by a loss in which each row counts for its class's cost, and each
// probability is multiplied by that cost too (Elkan 2001). Calibrated probabilities still minimise
// such a loss, but it is most sensitive near the threshold that the metric uses.
class ClassCosts {
 public:
  // `totals` has the weight of each class's rows, in which a row counts about 1. The costs average
  // 1 over those rows.
  ClassCosts(std::optional<Metric> metric, std::span<const double> totals);

  double operator[](std::size_t label) const { return costs_[label]; }
  std::span<const double> values() const { return costs_; }
  // Multiplies the probability of a row's own class by its cost, and the rest by their mean cost.
  float Tilt(float probability, std::size_t label) const;

 private:
  std::vector<double> costs_;
  std::vector<double> costs_of_rest_;
};

}  // namespace poolwise
