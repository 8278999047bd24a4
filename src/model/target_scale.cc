#include "model/target_scale.h"

#include <cmath>

#include "base/random.h"

namespace poolwise {

TargetScale::TargetScale(const Column& targets, std::vector<double> weights) {
  auto values = Map(Iota(targets.size()), [&](std::size_t row) { return targets.number(row); });
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (lowest >= 0) bounds.low = 0;
  if (highest <= 0) bounds.high = 0;
  mean = lowest;
  if (lowest == highest) return;
  // The sums are taken between 0 and 1, where no square underflows and no offset hides the digits.
  const double range = highest - lowest;
  for (double& value : values) value = (value - lowest) / range;
  weights.resize(values.size(), 1);
  Normalize(weights);
  const double middle = Dot(values, weights);
  for (double& value : values) value = (value - middle) * (value - middle);
  mean += range * middle;
  deviation = range * std::sqrt(Dot(values, weights));
}

TargetScale::TargetScale(const Record& record)
    : mean(record.GetOne<double>("mean")), deviation(record.GetOne<double>("deviation")) {
  RequireStored(std::isfinite(mean + deviation), "scale");
  if (record.GetFlag("never_negative")) bounds.low = 0;
  if (record.GetFlag("never_positive")) bounds.high = 0;
}

Record TargetScale::Save() const {
  Record record;
  record.PutOne("mean", mean)
      .PutOne("deviation", deviation)
      .PutCount("never_negative", bounds.low == 0)
      .PutCount("never_positive", bounds.high == 0);
  return record;
}

std::vector<float> TargetScale::Standardize(const Column& targets) const {
  return Map(Iota(targets.size()),
             [&](std::size_t row) { return static_cast<float>(Standardize(targets.number(row))); });
}

Indices QuantileBins(std::span<const float> targets, std::size_t count) {
  constexpr std::size_t kSampleRows = 2000;
  std::vector<float> sample = Gather(targets, Random(0).Sample(targets.size(), kSampleRows));
  // Each edge is the highest target of its bin. The last bin must not be empty.
  std::vector<float> edges = Map(Iota(count - 1), [&](std::size_t bin) {
    return Quantile(sample, static_cast<double>(bin + 1) / static_cast<double>(count));
  });
  const auto [lowest, highest] = std::ranges::minmax(targets);
  std::ranges::replace(edges, highest, lowest);
  SortUnique(edges);
  return Map(targets, [&](float target) -> std::size_t {
    return std::ranges::lower_bound(edges, target) - edges.begin();
  });
}

}  // namespace poolwise
