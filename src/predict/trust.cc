#include "predict/trust.h"

#include <cmath>

#include "adapt/trial_batch.h"

namespace poolwise {

double FitTrust(std::span<const float> members, std::span<const float> overall,
                std::span<const double> weights, double usual, double prior_rows) {
  // Neither side is ever silenced, since the next domain may be unlike those that were seen.
  constexpr double kMinTrust = 0.05;
  constexpr int kHalvings = 10;
  const double mean_weight =
      weights.empty() ? 1 : Sum(weights) / static_cast<double>(weights.size());
  // The loss is convex in the trust, so its slope is bisected.
  const auto slope = [&](double trust) {
    double sum = prior_rows * (trust - usual);
    for (std::size_t row = 0; row < members.size(); ++row) {
      const double gap = members[row] - overall[row];
      if (std::isnan(gap) || !(mean_weight > 0)) continue;
      sum -= (weights.empty() ? 1 : weights[row] / mean_weight) * gap /
             (overall[row] + trust * gap + kLossFloor);
    }
    return sum;
  };
  double low = kMinTrust;
  double high = 1 - kMinTrust;
  for (int i = 0; i < kHalvings; ++i)
    (slope(std::midpoint(low, high)) < 0 ? low : high) = std::midpoint(low, high);
  return std::midpoint(low, high);
}

}  // namespace poolwise
