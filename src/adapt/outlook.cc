#include "adapt/outlook.h"

#include <cmath>
#include <functional>
#include <map>
#include <numbers>

namespace poolwise {
namespace {

// This is the 95% point of the normal distribution, for a range that holds 90%.
constexpr double kNormalPoint = 1.645;

double Angle(double share) { return std::asin(std::sqrt(std::clamp(share, 0.0, 1.0))); }

double ShareAt(double angle) {
  return std::pow(std::sin(std::clamp(angle, 0.0, std::numbers::pi / 2)), 2);
}

double NoiseOfRows(std::size_t rows) { return 0.25 / static_cast<double>(rows); }

// Returns the 95% point of Student's t, by Fisher's expansion.
double StudentPoint(double freedom) {
  return kNormalPoint + 1.524 / freedom + 1.42 / (freedom * freedom);
}

}  // namespace

Outlook::Outlook(std::span<const Outcome> outcomes, std::span<const float> own_class)
    : sets_(own_class) {
  // The priors are of a model that is calibrated, and of domains that differ moderately. They count
  // for this many domains, and for this much variance of the confidence.
  constexpr double kPriorDomains = 2;
  constexpr double kPriorDeviation = 0.06;
  constexpr double kPriorSlopeVariance = 0.1;
  std::map<std::size_t, double> totals;
  for (const Outcome& outcome : outcomes) totals[outcome.domain] += outcome.weight;
  const auto domains = static_cast<double>(totals.size());
  // Each domain counts once.
  const auto sum = [&](const auto& term) {
    return Sum(Map(outcomes, [&](const Outcome& outcome) {
      return outcome.weight / totals.at(outcome.domain) *
             term(Angle(outcome.confidence) - confidence_, Angle(outcome.accuracy) - accuracy_,
                  outcome.rows);
    }));
  };
  confidence_ = sum([](double x, double, std::size_t) { return x; }) / domains;
  accuracy_ = sum([](double, double y, std::size_t) { return y; }) / domains;
  slope_ = (sum([](double x, double y, std::size_t) { return x * y; }) + kPriorSlopeVariance) /
           (sum([](double x, double, std::size_t) { return x * x; }) + kPriorSlopeVariance);
  slope_ = std::max(slope_, 0.0);
  const double squares = sum([&](double x, double y, std::size_t rows) {
    return std::pow(y - slope_ * x, 2) - NoiseOfRows(rows);
  });
  const double freedom = domains - 1 + kPriorDomains;
  const double variance =
      (std::max(squares, 0.0) + kPriorDomains * kPriorDeviation * kPriorDeviation) / freedom;
  reach_ = StudentPoint(freedom) * std::sqrt(variance * (1 + 1 / domains));
}

Outlook::Outlook(const Record& record) : sets_(record.GetOne<Record>("sets")) {
  const std::vector<double>& line = record.Get<double>("line", 4);
  RequireStored(std::isfinite(Sum(line)), "outlook");
  std::tie(confidence_, accuracy_, slope_, reach_) = std::tuple(line[0], line[1], line[2], line[3]);
}

Record Outlook::Save() const {
  Record record;
  record.Put("line", std::vector{confidence_, accuracy_, slope_, reach_})
      .PutOne("sets", sets_.Save());
  return record;
}

ExpectedScore Outlook::Expect(double confidence, std::size_t rows, double chance_of_known) const {
  // On a domain that the pool knows, its models are calibrated to about this.
  constexpr double kKnownReach = 0.06;
  const double angle = Angle(confidence);
  const double if_new = accuracy_ + slope_ * (angle - confidence_);
  const double expected = std::lerp(if_new, angle, chance_of_known);
  const double doubt = chance_of_known * (1 - chance_of_known) * std::pow(angle - if_new, 2);
  const double reach =
      std::sqrt(std::lerp(reach_ * reach_, kKnownReach * kKnownReach, chance_of_known) +
                kNormalPoint * kNormalPoint * (doubt + NoiseOfRows(rows)));
  return {ShareAt(expected), ShareAt(expected - reach), ShareAt(expected + reach)};
}

ErrorOutlook::ErrorOutlook(std::span<const ValueBatch> batches) {
  constexpr double kPriorDomains = 2;
  constexpr double kPriorDeviation = 0.25;
  std::map<std::size_t, double> totals;
  for (const ValueBatch& batch : batches) totals[batch.domain] += batch.weight;
  const auto domains = static_cast<double>(totals.size());
  // Each domain counts once.
  const auto mean = [&](const auto& term) {
    return Sum(Map(batches,
                   [&](const ValueBatch& batch) {
                     return batch.weight / totals.at(batch.domain) * term(batch);
                   })) /
           domains;
  };
  rmse_ = mean([](const ValueBatch& one) { return std::sqrt(one.SquaredError()); });
  shift_ = std::sqrt(std::max(rmse_ * rmse_ - mean(std::mem_fn(&ValueBatch::SquaredSpread)), 0.0));
  const auto log_ratio = [&](const ValueBatch& one) {
    constexpr double kMaxLogRatio = 3;
    const double ratio = one.SquaredError() / (one.SquaredSpread() + shift_ * shift_);
    return std::isnan(ratio) ? 0 : std::clamp(std::log(ratio) / 2, -kMaxLogRatio, kMaxLogRatio);
  };
  log_ratio_ = mean(log_ratio);
  const double squares = domains * mean([&](const ValueBatch& one) {
                           return std::pow(log_ratio(one) - log_ratio_, 2);
                         });
  const double freedom = domains - 1 + kPriorDomains;
  reach_ = StudentPoint(freedom) *
           std::sqrt((squares + kPriorDomains * kPriorDeviation * kPriorDeviation) / freedom *
                     (1 + 1 / domains));

  std::vector<float> conformities;
  for (const ValueBatch& batch : batches) {
    for (std::size_t row = 0; row < batch.values.size() && batch.whole; ++row)
      conformities.push_back(SetCalibration::Conformity(batch.values[row] - batch.targets[row],
                                                        Widen(batch.spreads[row], 0)));
  }
  sets_ = SetCalibration(conformities);
}

ErrorOutlook::ErrorOutlook(const Record& record) : sets_(record.GetOne<Record>("sets")) {
  const std::vector<double>& line = record.Get<double>("line", 4);
  RequireStored(std::isfinite(Sum(line)), "outlook");
  std::tie(rmse_, shift_, log_ratio_, reach_) = std::tuple(line[0], line[1], line[2], line[3]);
}

Record ErrorOutlook::Save() const {
  Record record;
  record.Put("line", std::vector{rmse_, shift_, log_ratio_, reach_}).PutOne("sets", sets_.Save());
  return record;
}

double ErrorOutlook::Widen(double spread, double chance_of_known) const {
  return std::sqrt(spread * spread + (1 - chance_of_known) * shift_ * shift_);
}

ExpectedScore ErrorOutlook::Expect(std::span<const double> spreads, double chance_of_known) const {
  // On a domain that the pool knows, the spreads are right to about this.
  constexpr double kKnownReach = 0.25;
  const auto rows = static_cast<double>(spreads.size());
  const double squares = Dot(spreads, spreads) / rows;
  const double expected = std::sqrt(squares) * std::exp((1 - chance_of_known) * log_ratio_);
  // The less sure it is whether the domain is known, the more of the gap between the two cases
  // counts.
  const double if_new = squares + chance_of_known * shift_ * shift_;
  const double gap = if_new > 0 ? -std::log(std::max(1 - shift_ * shift_ / if_new, 0.01)) / 2 : 0;
  const double doubt = chance_of_known * (1 - chance_of_known) * gap * gap;
  const double reach =
      std::sqrt(std::lerp(reach_ * reach_, kKnownReach * kKnownReach, chance_of_known) +
                kNormalPoint * kNormalPoint * (doubt + 1 / rows));
  return {expected, expected * std::exp(-reach), expected * std::exp(reach)};
}

}  // namespace poolwise
