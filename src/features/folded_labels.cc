#include "features/folded_labels.h"

#include <limits>

namespace poolwise {

FoldedLabels::FoldedLabels(std::span<const std::size_t> labels, std::span<const float> weights,
                           const Indices& groups, const Column* dates, Random random,
                           std::span<const float> targets)
    : labels(labels),
      targets(targets),
      weights(weights),
      shares(std::ranges::max(labels) + 1),
      folds(labels.size()),
      in_time_order(dates != nullptr),
      random(random) {
  // A group has the date of its last row, so that no earlier row learns from its future.
  Indices sizes(std::ranges::max(groups) + 1);
  std::vector latest(dates == nullptr ? 0 : sizes.size(), -std::numeric_limits<double>::infinity());
  for (std::size_t row = 0; row < labels.size(); ++row) {
    shares[labels[row]] += weights[row];
    ++sizes[groups[row]];
    if (dates != nullptr) latest[groups[row]] = std::max(latest[groups[row]], dates->number(row));
  }
  Normalize(shares);
  Indices order = Iota(sizes.size());
  random.Shuffle(order);
  if (dates != nullptr)
    std::ranges::stable_sort(order, {}, [&](std::size_t g) { return latest[g]; });
  std::vector<std::uint8_t> of_groups(sizes.size());
  std::size_t before = 0;
  for (const std::size_t group : order) {
    of_groups[group] = (before + sizes[group] / 2) * kFolds / labels.size();
    before += sizes[group];
  }
  for (std::size_t row = 0; row < labels.size(); ++row) folds[row] = of_groups[groups[row]];
}

Indices FoldedLabels::ScoredClasses(std::size_t limit) const {
  Indices classes = OrderBy(shares.size(), [&](std::size_t k) { return -shares[k]; });
  classes.resize(shares.size() <= 2 ? shares.size() - 1 : std::min(shares.size(), limit));
  return classes;
}

}  // namespace poolwise
