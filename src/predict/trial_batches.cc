#include "predict/trial_batches.h"

#include <map>

namespace poolwise {

DrawnBatches::DrawnBatches(const Indices& labels, Random random) {
  constexpr std::size_t kWholeRows = 300;
  constexpr std::size_t kFewRows = 50;
  constexpr std::size_t kSkewedRows = 80;
  constexpr double kConcentration = 0.3;
  // Skewed batches differ most from each other, so there are more of them, and each counts less.
  constexpr std::size_t kSkewedBatches = 8;
  constexpr double kSkewedWeight = 0.3;
  constexpr double kWholeWeight = 2;
  constexpr double kRunWeight = 1.5;

  const std::size_t size = labels.size();
  const Indices whole = random.Sample(size, kWholeRows);
  batches.push_back({Kind::kWhole, kWholeWeight, whole});
  for (const std::size_t run : {40, 100}) {
    batches.push_back({Kind::kFew, 1, Gather(whole, random.Sample(whole.size(), kFewRows))});
    const std::size_t length = std::min(size, run);
    const std::size_t first = random.Below(size - length + 1);
    batches.push_back(
        {Kind::kRun, kRunWeight, Map(Iota(length), [&](std::size_t i) { return first + i; })});
  }
  std::map<std::size_t, Indices> classes;
  for (const std::size_t row : whole) classes[labels[row]].push_back(row);
  const auto by_class = Map(classes, [](const auto& one) { return one.second; });
  for (std::size_t i = 0; i < kSkewedBatches; ++i) {
    batches.push_back({Kind::kSkewed, kSkewedWeight,
                       DrawSkewed(by_class, kSkewedRows, kConcentration, random.Fork(i))});
  }

  for (const Batch& batch : batches) std::ranges::copy(batch.places, std::back_inserter(rows));
  SortUnique(rows);
  for (Batch& batch : batches) {
    for (std::size_t& place : batch.places)
      place = std::ranges::lower_bound(rows, place) - rows.begin();
  }
}

void DrawnBatches::AddSlices(const Points& points, Random random) {
  constexpr std::size_t kSlices = 4;
  constexpr double kSliceWeight = 0.45;
  constexpr std::size_t kMinRows = 20;
  // Each row's rank gets this much noise, as a share of the rows, so that a slice has no hard edge.
  constexpr double kBlur = 0.3;
  const Indices whole = batches.front().places;
  const auto count = static_cast<double>(whole.size());
  for (std::size_t slice = 0; slice < kSlices; ++slice) {
    // The line between two random rows tends to follow the directions in which the rows vary most.
    const std::span<const float> from = points[whole[random.Below(whole.size())]];
    const std::span<const float> to = points[whole[random.Below(whole.size())]];
    const auto along =
        Map(whole, [&](std::size_t row) { return Dot(points[row], to) - Dot(points[row], from); });
    const Indices order = OrderBy(whole.size(), [&](std::size_t i) { return along[i]; });
    const auto ranks = Map(Iota(whole.size()), [&](std::size_t i) {
      return static_cast<double>(i) / count + kBlur * random.Uniform();
    });
    Indices first = OrderBy(whole.size(), [&](std::size_t i) { return ranks[i]; });
    first.resize(std::max(std::min(whole.size(), kMinRows), whole.size() / 4));
    batches.push_back({Kind::kSkewed, kSliceWeight, Gather(whole, Gather(order, first))});
  }
}

Indices DrawSkewed(std::vector<Indices> by_class, std::size_t count, double concentration,
                   Random random) {
  std::vector<double> bounds;
  for (Indices& rows : by_class) {
    random.Shuffle(rows);
    bounds.push_back(random.Gamma(concentration) + 1e-300 + (bounds.empty() ? 0 : bounds.back()));
  }
  Indices used(by_class.size());
  return Map(Iota(count), [&](std::size_t) {
    const std::size_t c =
        std::ranges::lower_bound(bounds, random.Uniform() * bounds.back()) - bounds.begin();
    return by_class[c][used[c]++ % by_class[c].size()];
  });
}

}  // namespace poolwise
