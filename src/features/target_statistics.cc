#include "features/target_statistics.h"

#include <algorithm>
#include <cmath>

#include "base/key_index.h"

namespace poolwise {
namespace {

// Sums the weights of some rows, and how far they exceed the class's overall share.
struct Tally {
  void Add(const FoldedLabels& labels, std::size_t row, std::size_t label) {
    const double own = labels.weights[row];
    excess += own * labels.Excess(row, label);
    weight += own;
    squares += own * own;
  }
  double mean() const { return excess / weight; }
  // The mean varies by chance as that of this many rows of equal weight would.
  double rows() const { return weight * weight / squares; }

  double excess = 0;
  double weight = 0;
  double squares = 0;
};

// A sum of squared standard scores, each of which has a mean of 1 if there is no effect.
struct ChiSquare {
  void Add(double gap, double rows, double variance) {
    excess += rows * gap * gap / variance - 1;
    all_rows += rows;
    ++terms;
  }
  double Significance() const { return excess / std::sqrt(2 * std::max(terms, 1.0)); }
  // Estimates the variance of the effects, as a share of the variance of one row.
  double Effect() const { return excess / all_rows; }

  double excess = 0;
  double all_rows = 0;
  double terms = 0;
};

double Variance(const FoldedLabels& labels, std::size_t label) {
  return labels.regresses() ? 1 : labels.shares[label] * (1 - labels.shares[label]);
}

double Logit(double share) { return std::log(share / (1 - share)); }

}  // namespace

std::optional<TargetStatistic> FitTargetStatistic(std::span<const std::uint32_t> row_levels,
                                                  std::size_t levels, const FoldedLabels& labels,
                                                  std::size_t label) {
  constexpr double kMinSignificance = 2;
  constexpr double kMinPriorRows = 2;
  std::vector<Tally> all(levels);
  std::vector<Indices> folds(FoldedLabels::kFolds);
  for (std::size_t row = 0; row < row_levels.size(); ++row) {
    all[row_levels[row]].Add(labels, row, label);
    folds[labels.folds[row]].push_back(row);
  }
  // A level of one row says nothing about how levels differ.
  ChiSquare spread;
  for (const Tally& tally : all) {
    if (tally.weight > 0 && tally.rows() > 1.01)
      spread.Add(tally.mean(), tally.rows(), Variance(labels, label));
  }
  if (!(spread.Significance() > kMinSignificance)) return std::nullopt;
  // This is empirical Bayes: each level gets this many made-up rows that follow the overall share.
  const double prior_rows = std::max(1 / spread.Effect() - 1, kMinPriorRows);
  const double share = labels.shares[label];
  const auto value = [&](double excess, double weight) {
    constexpr double kMargin = 1e-9;
    if (labels.regresses()) return excess / (weight + prior_rows);
    const double own = std::clamp(share + excess / (weight + prior_rows), kMargin, 1 - kMargin);
    return Logit(own) - Logit(share);
  };

  TargetStatistic statistic{
      Map(all, [&](const Tally& one) { return value(one.excess, one.weight); }),
      std::vector<double>(row_levels.size())};
  // In time order, this sums the folds so far. Otherwise it sums one fold at a time.
  std::vector<Tally> own(levels);
  for (const Indices& fold : folds) {
    for (const std::size_t row : fold) {
      const Tally& earlier = own[row_levels[row]];
      if (labels.in_time_order) statistic.of_rows[row] = value(earlier.excess, earlier.weight);
    }
    for (const std::size_t row : fold) own[row_levels[row]].Add(labels, row, label);
    if (labels.in_time_order) continue;
    for (const std::size_t row : fold) {
      const std::size_t level = row_levels[row];
      statistic.of_rows[row] =
          value(all[level].excess - own[level].excess, all[level].weight - own[level].weight);
    }
    for (const std::size_t row : fold) own[row_levels[row]] = {};
  }
  return statistic;
}

bool BehavesLikeCodes(const Column& numbers, const FoldedLabels& labels) {
  // Trees can give each of this few values its own leaf.
  constexpr std::size_t kFewValues = 20;
  constexpr double kMinSignificance = 4;
  constexpr double kMinRoughness = 0.25;
  // Trees can tell this many values apart by themselves, and then need help only with large
  // effects.
  constexpr std::size_t kValuesWithOwnBins = 127;
  constexpr double kSmallEffect = 0.1;
  constexpr double kLargeEffect = 0.3;
  constexpr std::size_t kMaxClasses = 3;
  KeyIndex index;
  std::vector<double> values;
  std::vector<std::uint32_t> row_levels;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    const double value = numbers.number(row);
    if (value > std::floor(value)) return false;
    row_levels.push_back(std::isnan(value) ? KeyIndex::kAbsent : index.Add(KeyOfNumber(value)));
    if (index.size() > values.size()) values.push_back(value);
  }
  if (values.size() <= kFewValues || 2 * values.size() > numbers.size()) return false;
  const Indices order = OrderBy(values.size(), [&](std::size_t i) { return values[i]; });
  ChiSquare spread;
  ChiSquare steps;
  double roughness = 0;
  double pairs = 0;
  for (const std::size_t label : labels.ScoredClasses(kMaxClasses)) {
    std::vector<Tally> tallies(values.size());
    for (std::size_t row = 0; row < row_levels.size(); ++row) {
      if (row_levels[row] != KeyIndex::kAbsent) tallies[row_levels[row]].Add(labels, row, label);
    }
    for (std::size_t k = 1; k < order.size(); ++k) {
      const Tally& low = tallies[order[k - 1]];
      const Tally& high = tallies[order[k]];
      spread.Add(high.mean(), high.rows(), Variance(labels, label));
      // Chance is judged by the class's share at the two values, which may be far from its overall
      // one.
      const double rows = low.rows() + high.rows();
      const double share =
          labels.shares[label] + (low.excess + high.excess) / (low.weight + high.weight);
      const double variance = labels.regresses() ? 1 : share * (1 - share) * rows / (rows - 1);
      const double pair_rows = low.rows() * high.rows() / rows;
      if (variance > 1e-9) steps.Add(high.mean() - low.mean(), pair_rows, variance);
      roughness += pair_rows * std::pow(high.mean() - low.mean(), 2) - variance;
      pairs += pair_rows * Variance(labels, label);
    }
  }
  const double min_effect = values.size() <= kValuesWithOwnBins ? kLargeEffect : kSmallEffect;
  // If the effects are independent, their differences have twice their variance.
  return steps.Significance() > kMinSignificance &&
         roughness / pairs > std::max(min_effect, 2 * kMinRoughness * spread.Effect());
}

}  // namespace poolwise
