#pragma once

#include <span>

namespace poolwise {

// Returns the share of the weight that members deserve against the overall model, given the
// probability that each gave the true classes of some rows. A pair that has a NaN is passed over,
// and `weights` may be empty. A prior that is worth about `prior_rows` rows draws it to `usual`.
double FitTrust(std::span<const float> members, std::span<const float> overall,
                std::span<const double> weights, double usual, double prior_rows);

}  // namespace poolwise
