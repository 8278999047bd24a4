#include "predict/trust.h"

#include <cmath>
#include <functional>

#include "adapt/trial_batch.h"

namespace poolwise {
namespace {

// Neither side is ever silenced, since the next domain may be unlike those that were seen.
constexpr double kMinTrust = 0.05;

}  // namespace

double FitTrust(std::vector<TrustExample> examples, const ClassCosts& costs, double usual,
                double prior_rows) {
  constexpr int kHalvings = 10;
  for (TrustExample& one : examples) {
    one = {costs.Tilt(one.members, one.label), costs.Tilt(one.overall, one.label), one.label,
           one.weight * costs[one.label]};
  }
  const double mean_weight =
      Sum(Map(examples, std::mem_fn(&TrustExample::weight))) / static_cast<double>(examples.size());
  // The loss is convex in the trust, so its slope is bisected.
  const auto slope = [&](double trust) {
    double sum = prior_rows * (trust - usual);
    for (const TrustExample& one : examples) {
      const double gap = one.members - one.overall;
      if (std::isnan(gap) || !(mean_weight > 0)) continue;
      sum -= one.weight / mean_weight * gap / (one.overall + trust * gap + kLossFloor);
    }
    return sum;
  };
  double low = kMinTrust;
  double high = 1 - kMinTrust;
  for (int i = 0; i < kHalvings; ++i)
    (slope(std::midpoint(low, high)) < 0 ? low : high) = std::midpoint(low, high);
  return std::midpoint(low, high);
}

double FitTrustInValues(std::span<const TrustExample> examples, double usual, double prior_rows) {
  double products = 0;
  double squares = 0;
  double rows = 0;
  for (const TrustExample& one : examples) {
    const double gap = static_cast<double>(one.overall) - one.members;
    if (!std::isfinite(gap)) continue;
    products += one.weight * gap * one.overall;
    squares += one.weight * gap * gap;
    ++rows;
  }
  if (!(squares > 0)) return usual;
  return std::clamp(std::lerp(usual, products / squares, rows / (rows + prior_rows)), kMinTrust,
                    1 - kMinTrust);
}

}  // namespace poolwise
