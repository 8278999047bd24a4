#pragma once

#include <vector>

#include "base/class_costs.h"

namespace poolwise {

// Holds the probabilities that members and the overall model gave one row's true class. In a
// regression they are their errors.
struct TrustExample {
  float members;
  float overall;
  std::size_t label;
  double weight;
};

// Returns the share of the weight that members deserve against the overall model. An example that
// has a NaN is passed over. A prior that is worth about `prior_rows` rows draws it to `usual`.
double FitTrust(std::vector<TrustExample> examples, const ClassCosts& costs, double usual,
                double prior_rows);
// Does the same for a regression, by least squares.
double FitTrustInValues(std::span<const TrustExample> examples, double usual, double prior_rows);

}  // namespace poolwise
