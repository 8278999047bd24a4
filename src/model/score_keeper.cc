#include "model/score_keeper.h"

#include <cmath>

namespace poolwise {

double MeanOfDefined(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return Sum(values) / static_cast<double>(values.size());
}

double GainOf(const ScoreCard& card) {
  return std::isnan(card[card.metric]) ? 0 : AsGain(card.metric, card[card.metric]);
}

Metric SuitableMetric(std::span<const double> class_weights) {
  constexpr double kLopsided = 0.8;
  const double share = std::ranges::max(class_weights) / Sum(class_weights);
  return share > kLopsided && share < 1 ? Metric::kBalancedAccuracy : Metric::kAccuracy;
}

// Holds what comes of lowering one class's threshold from 1 to 0.
struct ScoreKeeper::Curve {
  double roc_auc = 0;
  double average_precision = 0;
  std::vector<ScoreCard::Point> precision_by_recall;
};

ScoreKeeper::ScoreKeeper(const std::vector<std::string>& classes, std::optional<Metric> metric,
                         std::string positive)
    : classes_(classes), metric_(metric), positive_(std::move(positive)) {}

void ScoreKeeper::Add(const Predictions& predictions, const Column& labels,
                      std::span<const double> weights) {
  const auto places = Map(predictions.classes, [&](const std::string& name) {
    return static_cast<std::size_t>(classes_.Find(name));
  });
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    if (labels.missing(row)) continue;
    if (predictions.regresses()) {
      values_.push_back(
          {predictions.values[row], labels.number(row), weights.empty() ? 1 : weights[row]});
      continue;
    }
    const auto truth = static_cast<std::size_t>(classes_.Find(labels.text(row)));
    rows_.push_back({truth, places[predictions.labels[row]], weights.empty() ? 1 : weights[row]});
    probabilities_.resize(rows_.size() * classes_.levels().size());
    const std::span own = std::span(probabilities_).last(classes_.levels().size());
    double of_truth = 0;  // The model may lack the class.
    for (std::size_t c = 0; c < places.size(); ++c) {
      own[places[c]] = static_cast<float>(predictions.probabilities_of(row)[c]);
      if (places[c] == truth) of_truth = predictions.probabilities_of(row)[c];
    }
    log_loss_ -= rows_.back().weight * std::log(std::max(of_truth, 1e-15));
  }
}

std::vector<Indices> ScoreKeeper::Confusion() const {
  std::vector<Indices> counts(classes_.levels().size(), Indices(classes_.levels().size()));
  for (const Row& row : rows_) ++counts[row.truth][row.guess];
  return counts;
}

ScoreKeeper::Curve ScoreKeeper::CurveOf(std::size_t c) const {
  constexpr double kRecallStep = 0.01;
  const Indices order =
      OrderBy(rows_.size(), [&](std::size_t row) { return -Probability(row, c); });
  const double actual =
      Sum(Map(rows_, [&](const Row& row) { return row.truth == c ? row.weight : 0; }));
  Curve curve;
  double hits = 0;
  double misses = 0;
  for (std::size_t i = 0; i < order.size();) {
    const std::pair before(hits, misses);
    // Rows of equal probability pass the threshold together.
    for (const float level = Probability(order[i], c);
         i < order.size() && !(Probability(order[i], c) < level); ++i)
      (rows_[order[i]].truth == c ? hits : misses) += rows_[order[i]].weight;
    curve.roc_auc += (misses - before.second) * (hits + before.first) / 2;
    if (hits == before.first) continue;
    const ScoreCard::Point point{hits / actual, hits / (hits + misses)};
    curve.average_precision += (hits - before.first) * point.y;
    std::vector<ScoreCard::Point>& points = curve.precision_by_recall;
    if (points.empty() || point.x >= points.back().x + kRecallStep) points.push_back(point);
  }
  curve.roc_auc /= actual * misses;
  curve.average_precision /= actual;
  return curve;
}

std::vector<ScoreCard::Point> ScoreKeeper::Calibration(std::optional<std::size_t> positive) const {
  constexpr std::size_t kBins = 10;
  constexpr std::size_t kMinRowsInBin = 10;
  struct Bin {
    std::size_t rows = 0;
    double weight = 0;
    double said = 0;
    double found = 0;
  };
  std::vector<Bin> bins(kBins);
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const std::size_t c = positive.value_or(rows_[i].guess);
    Bin& bin = bins[std::min(static_cast<std::size_t>(Probability(i, c) * kBins), kBins - 1)];
    ++bin.rows;
    bin.weight += rows_[i].weight;
    bin.said += rows_[i].weight * Probability(i, c);
    bin.found += rows_[i].truth == c ? rows_[i].weight : 0;
  }
  std::erase_if(bins, [](const Bin& bin) { return bin.rows < kMinRowsInBin; });
  return Map(bins, [](const Bin& bin) {
    return ScoreCard::Point{bin.said / bin.weight, bin.found / bin.weight};
  });
}

ScoreCard ScoreKeeper::Finish() const {
  const std::size_t count = classes_.levels().size();
  if (count == 0) return ScoreValues(values_, metric_.value_or(Metric::kRmse));
  std::vector<double> actual(count);
  std::vector<double> predicted(count);
  std::vector<double> hits(count);
  for (const Row& row : rows_) {
    actual[row.truth] += row.weight;
    predicted[row.guess] += row.weight;
    hits[row.truth] += row.guess == row.truth ? row.weight : 0;
  }
  const double total = Sum(actual);
  std::optional<std::size_t> positive;
  if (const std::int32_t found = classes_.Find(positive_); found != Column::kMissing) {
    positive = found;
  } else if (count == 2) {
    positive = actual[1] <= actual[0] ? 1 : 0;
  }
  const Indices judged = positive ? Indices{*positive} : Iota(count);
  const auto curves = Map(judged, [&](std::size_t c) { return CurveOf(c); });
  const auto classes = Map(Iota(count), [&](std::size_t c) {
    return ScoreCard::Class{classes_.levels()[c], actual[c] / total, hits[c] / actual[c]};
  });
  return {
      .rows = rows_.size(),
      .metric = metric_.value_or(SuitableMetric(actual)),
      .values = {Sum(hits) / total,
                 MeanOfDefined(Map(classes, [](const auto& one) { return one.recall; })),
                 MeanOfDefined(
                     Map(judged,
                         [&](std::size_t c) { return 2 * hits[c] / (actual[c] + predicted[c]); })),
                 log_loss_ / total,
                 MeanOfDefined(Map(curves, [](const Curve& one) { return one.roc_auc; })),
                 MeanOfDefined(Map(curves, [](const Curve& one) { return one.average_precision; })),
                 std::nan(""), std::nan(""), std::nan("")},
      .majority = std::ranges::max(actual) / total,
      .positive = positive ? classes_.levels()[*positive] : "",
      .classes = classes,
      .calibration = Calibration(positive),
      .precision_by_recall =
          positive ? curves.front().precision_by_recall : std::vector<ScoreCard::Point>()};
}

}  // namespace poolwise
