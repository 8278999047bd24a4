#include "model/regression_scores.h"

#include <cmath>

#include "base/sequence.h"

namespace poolwise {
namespace {

template <typename Term>
double MeanOver(std::span<const ScoredValue> rows, Term term) {
  double sum = 0;
  double weight = 0;
  for (const ScoredValue& row : rows) {
    sum += row.weight * std::invoke(term, row);
    weight += row.weight;
  }
  return sum / weight;
}

std::vector<ScoreCard::Point> MeansByPrediction(std::span<ScoredValue> rows) {
  constexpr std::size_t kMaxBins = 20;
  constexpr std::size_t kMinRowsInBin = 10;
  std::ranges::stable_sort(rows, {}, &ScoredValue::predicted);
  const std::size_t bins = std::min(kMaxBins, rows.size() / kMinRowsInBin);
  return Map(Iota(bins), [&](std::size_t bin) {
    const auto own = rows.first(rows.size() * (bin + 1) / bins).subspan(rows.size() * bin / bins);
    return ScoreCard::Point{MeanOver(own, &ScoredValue::predicted),
                            MeanOver(own, &ScoredValue::real)};
  });
}

// The bins cover four times the RMSE to either side, and the outer two take all that lies beyond.
std::vector<ScoreCard::Point> ResidualHistogram(std::span<const ScoredValue> rows, double rmse) {
  constexpr double kBinsToASide = 12;
  if (!(rmse > 0)) return {};
  const double width = 4 * rmse / kBinsToASide;
  std::vector<double> shares(static_cast<std::size_t>(2 * kBinsToASide + 1));
  for (const ScoredValue& row : rows) {
    const double bin =
        std::clamp(std::round((row.real - row.predicted) / width), -kBinsToASide, kBinsToASide);
    shares[static_cast<std::size_t>(bin + kBinsToASide)] += row.weight;
  }
  Normalize(shares);
  return Map(Iota(shares.size()), [&](std::size_t bin) {
    return ScoreCard::Point{(static_cast<double>(bin) - kBinsToASide) * width, shares[bin]};
  });
}

}  // namespace

ScoreCard ScoreValues(std::vector<ScoredValue> rows, Metric metric) {
  const double mean = MeanOver(rows, &ScoredValue::real);
  const double variance =
      MeanOver(rows, [&](const auto& row) { return std::pow(row.real - mean, 2); });
  const double squares =
      MeanOver(rows, [](const auto& row) { return std::pow(row.real - row.predicted, 2); });
  ScoreCard card{.rows = rows.size(),
                 .metric = metric,
                 .calibration = MeansByPrediction(rows),
                 .deviation = std::sqrt(variance),
                 .residuals = ResidualHistogram(rows, std::sqrt(squares))};
  card.values.fill(std::nan(""));
  card[Metric::kRmse] = std::sqrt(squares);
  card[Metric::kMae] =
      MeanOver(rows, [](const auto& row) { return std::abs(row.real - row.predicted); });
  if (variance > 0) card[Metric::kR2] = 1 - squares / variance;
  return card;
}

}  // namespace poolwise
