#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/sequence.h"
#include "model/regression_scores.h"
#include "poolwise/model.h"
#include "table/builder.h"

namespace poolwise {

// Returns the metric that reports lead with. Accuracy says little where one class has most rows.
Metric SuitableMetric(std::span<const double> class_weights);

// Returns a score with the sign under which more is better.
inline double AsGain(Metric metric, double score) {
  const bool loss = metric == Metric::kLogLoss || metric == Metric::kRmse || metric == Metric::kMae;
  return loss ? -score : score;
}
// Does so for the metric that a card leads with, or returns zero if that is not defined.
double GainOf(const ScoreCard& card);
// Returns the mean of the values that are not NaN.
double MeanOfDefined(std::vector<double> values);

// Gathers predictions with their labels, and scores them as scikit-learn would.
class ScoreKeeper {
 public:
  // `classes` has every class that will be a label or be predicted. If `positive` is empty and
  // there are two, it is the one with fewer labels. A regression has no classes.
  ScoreKeeper(const std::vector<std::string>& classes, std::optional<Metric> metric,
              std::string positive);

  // Rows without a label are skipped. If `weights` is empty, they are equal.
  void Add(const Predictions& predictions, const Column& labels,
           std::span<const double> weights = {});
  ScoreCard Finish() const;
  // Entry [i][j] counts the rows of class i that were predicted as class j.
  std::vector<Indices> Confusion() const;

 private:
  struct Row {
    std::size_t truth;
    std::size_t guess;
    double weight;
  };
  struct Curve;

  float Probability(std::size_t row, std::size_t c) const {
    return probabilities_[row * classes_.levels().size() + c];
  }
  Curve CurveOf(std::size_t c) const;
  std::vector<ScoreCard::Point> Calibration(std::optional<std::size_t> positive) const;

  Dictionary classes_;
  std::optional<Metric> metric_;
  std::string positive_;
  std::vector<Row> rows_;
  std::vector<ScoredValue> values_;
  std::vector<float> probabilities_;
  double log_loss_ = 0;
};

}  // namespace poolwise
