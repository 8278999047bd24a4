#include "base/class_costs.h"

#include <cmath>

#include "base/sequence.h"

namespace poolwise {
namespace {

// A cost is the class's share to the minus this power. Balanced accuracy and ROC AUC count all
// classes alike. F1 and average precision turn on thresholds between that and accuracy's.
double Power(std::optional<Metric> metric) {
  if (metric == Metric::kBalancedAccuracy || metric == Metric::kRocAuc) return 1;
  return metric == Metric::kF1 || metric == Metric::kAveragePrecision ? 0.5 : 0;
}

}  // namespace

ClassCosts::ClassCosts(std::optional<Metric> metric, std::span<const double> totals)
    : costs_(totals.size(), 1), costs_of_rest_(costs_) {
  // These keep a class of a few rows from deciding everything.
  constexpr double kPriorRows = 10;
  const double power = Power(metric);
  if (power == 0 || std::ranges::count_if(totals, [](double total) { return total > 0; }) < 2)
    return;
  costs_ = Map(totals, [&](double total) { return std::pow(total + kPriorRows, -power); });
  const double all = Sum(totals);
  const double scale = all / Dot(costs_, totals);
  for (std::size_t c = 0; c < totals.size(); ++c) {
    costs_[c] *= scale;
    costs_of_rest_[c] = (all - costs_[c] * totals[c]) / (all - totals[c]);
  }
}

float ClassCosts::Tilt(float probability, std::size_t label) const {
  const double own = costs_[label] * probability;
  return static_cast<float>(own / (own + costs_of_rest_[label] * (1.0 - probability)));
}

}  // namespace poolwise
