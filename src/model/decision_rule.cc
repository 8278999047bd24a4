#include "model/decision_rule.h"

#include <cmath>
#include <limits>

#include "base/fail.h"
#include "table/spellings.h"

namespace poolwise {
namespace {

constexpr double kUnknownF1 = 0.5;

// For calibrated probabilities, the best threshold is half of the F1 that it reaches (Lipton, Elkan
// and Naryanaswamy 2014). Calibration also lets a class's own rows stand for all: a row of
// probability p comes with 1/p rows that are predicted alike. So this needs only the class's
// held-out rows, and is steadier than a search over thresholds.
// Each of `own` is a probability and a weight.
double ReachableF1(std::vector<std::pair<float, float>> own) {
  if (own.empty()) return kUnknownF1;
  std::ranges::sort(own, std::greater<>());
  const double actual = Sum(Map(own, [](const auto& one) { return one.second; }));
  double found = 0;
  double predicted = 0;
  double best = 0;
  for (const auto& [probability, weight] : own) {
    found += weight;
    predicted += weight / std::max<double>(probability, 1e-9);
    best = std::max(best, 2 * found / (actual + predicted));
  }
  return best;
}

}  // namespace

std::string SpelledAs(const std::string& label, std::span<const std::string> classes) {
  return MatchLabels(Column::Categories("label", std::span(&label, 1)), classes).text(0);
}

std::string PositiveClass(const std::string& given, std::span<const std::string> classes) {
  std::string name = SpelledAs(given, classes);
  if (!Contains(classes, name)) {
    Fail<OptionError>("{} is {}, but the classes are {}", Mention(&Decision::positive),
                      Quoted(given), QuotedList(classes));
  }
  return name;
}

DecisionRule::DecisionRule(const TrainOptions& options, std::vector<std::string> classes,
                           const Rows& rows)
    : classes_(std::move(classes)), shares_(classes_.size()) {
  std::vector<std::vector<std::pair<float, float>>> held_out(classes_.size());
  for (std::size_t row = 0; row < rows.labels.size(); ++row) {
    shares_[rows.labels[row]] += rows.weights[row];
    if (row < rows.own_class.size() && rows.own_class[row] >= 0)
      held_out[rows.labels[row]].emplace_back(rows.own_class[row], rows.weights[row]);
  }
  Normalize(shares_);
  f1_ = Map(held_out, ReachableF1);
  // Weights may have evened the classes out, so the rarer is the one with fewer rows.
  if (classes_.size() == 2)
    positive_ = classes_[2 * Sum(rows.labels) <= static_cast<double>(rows.labels.size()) ? 1 : 0];
  *this = AimedAt(options.metric, options.positive);
}

DecisionRule::DecisionRule(const Record& record)
    : classes_(record.Get<std::string>("classes")),
      shares_(record.Get<double>("shares", classes_.size())),
      f1_(record.Get<double>("f1", classes_.size())),
      positive_(record.GetOne<std::string>("positive")) {
  RequireStored(!classes_.empty(), "rule");
  if (record.Has("metric")) metric_ = record.GetEnum<Metric>("metric");
}

Record DecisionRule::Save() const {
  Record record;
  record.Put("classes", classes_)
      .Put("shares", shares_)
      .Put("f1", f1_)
      .PutOne("positive", positive_);
  if (metric_) record.PutCount("metric", *metric_);
  return record;
}

bool DecisionRule::picks_likeliest() const {
  return !threshold_ && metric_ != Metric::kBalancedAccuracy && metric_ != Metric::kF1;
}

DecisionRule DecisionRule::AimedAt(std::optional<Metric> metric,
                                   const std::string& positive) const {
  DecisionRule rule = *this;
  if (metric) rule.metric_ = metric;
  // One member of a pool may lack the class, so its name is checked where all the labels are known.
  if (!positive.empty()) rule.positive_ = SpelledAs(positive, classes_);
  return rule;
}

std::optional<double> DecisionRule::Threshold() const {
  if (threshold_ || metric_ != Metric::kF1 || positive_.empty()) return threshold_;
  const std::size_t c = IndexOf(classes_, positive_);
  return (c < classes_.size() ? f1_[c] : kUnknownF1) / 2;
}

DecisionRule DecisionRule::With(const Decision& decision,
                                std::span<const std::string> classes) const {
  if (classes.empty() && (decision.threshold || !decision.positive.empty()))
    Fail<OptionError>("a threshold and a positive class need a model of classes");
  DecisionRule rule = *this;
  if (!decision.positive.empty()) rule.positive_ = PositiveClass(decision.positive, classes);
  if (!decision.threshold) return rule;
  if (!Contains(classes, rule.positive_)) {
    Fail<OptionError>("a threshold needs its class; set {} to one of {}",
                      Mention(&Decision::positive), QuotedList(classes));
  }
  rule.threshold_ = decision.threshold;
  return rule;
}

void DecisionRule::FollowBatch(const Predictions& adapted, double strength) {
  for (std::size_t c = 0; c < classes_.size(); ++c) {
    const std::size_t column = IndexOf(adapted.classes, classes_[c]);
    if (column == adapted.classes.size()) continue;
    const double expected = Sum(Map(Iota(adapted.rows()), [&](std::size_t row) {
      return adapted.probabilities_of(row)[column];
    }));
    // A class that seems absent keeps some share, or the faintest trace of it would win.
    constexpr double kPriorRows = 20;
    const double share =
        (expected + kPriorRows * shares_[c]) / (static_cast<double>(adapted.rows()) + kPriorRows);
    shares_[c] = std::lerp(shares_[c], share, strength);
  }
}

void DecisionRule::Apply(Predictions& predictions, Outputs outputs) const {
  // Predicting a class adds about (p - cost) / share to the metric.
  const std::size_t count = predictions.classes.size();
  std::vector<double> costs(count);
  std::vector<double> shares(count, 1);
  const bool by_class =
      metric_ == Metric::kBalancedAccuracy || (metric_ == Metric::kF1 && positive_.empty());
  for (std::size_t column = 0; column < count && by_class && !classes_.empty(); ++column) {
    const std::size_t c = IndexOf(classes_, predictions.classes[column]);
    shares[column] = c < classes_.size() ? shares_[c] : std::ranges::max(shares_);
    if (metric_ == Metric::kF1) costs[column] = (c < classes_.size() ? f1_[c] : kUnknownF1) / 2;
  }
  const std::optional<double> threshold = Threshold();
  const std::size_t positive = threshold ? IndexOf(predictions.classes, positive_) : count;
  std::vector<double> gains(count);
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    const std::span<const double> p = predictions.probabilities_of(row);
    for (std::size_t c = 0; c < count; ++c) gains[c] = (p[c] - costs[c]) / shares[c];
    constexpr double kAlways = std::numeric_limits<double>::infinity();
    if (positive < count) gains[positive] = p[positive] >= *threshold ? kAlways : -kAlways;
    predictions.labels[row] = ArgMax(gains);
  }
  if (outputs == Outputs::kLabels) predictions.probabilities = {};
}

}  // namespace poolwise
