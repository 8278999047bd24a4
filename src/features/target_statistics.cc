#include "features/target_statistics.h"

#include <algorithm>

#include "base/sequence.h"

namespace poolwise {
namespace {

// Each level is given this many made-up rows that follow the overall share.
constexpr double kPriorRows = 5;

struct Tally {
  double excess = 0;
  double weight = 0;
};

}  // namespace

std::size_t TargetStatistic::Count(const FoldedLabels& labels) {
  return labels.classes == 2 ? 1 : std::min(labels.classes, kMaxCount);
}

TargetStatistic::TargetStatistic(std::span<const std::uint32_t> row_levels, std::size_t levels,
                                 const FoldedLabels& labels, std::size_t rank)
    : of_rows(row_levels.size()) {
  std::vector<double> shares(labels.classes);
  std::vector<Indices> folds(std::ranges::max(labels.folds) + 1);
  for (std::size_t row = 0; row < row_levels.size(); ++row) {
    shares[labels.labels[row]] += labels.weights[row];
    folds[labels.folds[row]].push_back(row);
  }
  Normalize(shares);
  const std::size_t label = OrderBy(shares.size(), [&](std::size_t k) { return -shares[k]; })[rank];
  const auto add = [&](std::size_t row, std::vector<Tally>& tallies) {
    Tally& tally = tallies[row_levels[row]];
    tally.excess += labels.weights[row] * ((labels.labels[row] == label ? 1 : 0) - shares[label]);
    tally.weight += labels.weights[row];
  };
  const auto value = [](const Tally& all, const Tally& left_out) {
    return (all.excess - left_out.excess) / (all.weight - left_out.weight + kPriorRows);
  };

  std::vector<Tally> all(levels);
  for (const Indices& fold : folds) {
    for (const std::size_t row : fold) add(row, all);
  }
  of_levels = Map(all, [&](const Tally& tally) { return value(tally, {}); });
  for (const Indices& fold : folds) {
    std::vector<Tally> own(levels);
    for (const std::size_t row : fold) add(row, own);
    for (const std::size_t row : fold)
      of_rows[row] = value(all[row_levels[row]], own[row_levels[row]]);
  }
}

}  // namespace poolwise
