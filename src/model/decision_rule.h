// A decision rule turns a row's probabilities into the class that does best under a metric.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/record.h"
#include "base/sequence.h"
#include "poolwise/model.h"

namespace poolwise {

// Spells a label as `classes` do, if they have its value.
std::string SpelledAs(const std::string& label, std::span<const std::string> classes);
// Works as `SpelledAs` does, but throws OptionError if the class is not one of them.
std::string PositiveClass(const std::string& given, std::span<const std::string> classes);

// Only balanced accuracy and F1 are served by another class than the likeliest. The probabilities
// themselves are calibrated under every metric, and so can be given any threshold later.
class DecisionRule {
 public:
  // Holds the training rows. `own_class` is as `Fitted::held_out`, and may be empty.
  struct Rows {
    const Indices& labels;
    std::span<const float> weights;
    std::span<const float> own_class;
  };

  DecisionRule() = default;
  DecisionRule(const TrainOptions& options, std::vector<std::string> classes, const Rows& rows);
  explicit DecisionRule(const Record& record);
  Record Save() const;

  std::optional<Metric> metric() const { return metric_; }
  const std::string& positive() const { return positive_; }
  bool picks_likeliest() const;

  // Returns the rule for another metric, if one is given, or for another positive class.
  DecisionRule AimedAt(std::optional<Metric> metric, const std::string& positive) const;
  // Takes the threshold and the positive class of `decision`, if it has them.
  DecisionRule With(const Decision& decision, std::span<const std::string> classes) const;
  // Moves the class shares by `strength` towards those of a batch whose probabilities were adapted.
  void FollowBatch(const Predictions& adapted, double strength);
  // Sets the labels from the probabilities, and then drops those unless `outputs` asks for them.
  void Apply(Predictions& predictions, Outputs outputs = Outputs::kProbabilities) const;

 private:
  std::optional<double> Threshold() const;

  std::optional<Metric> metric_;
  std::vector<std::string> classes_;
  std::vector<double> shares_;
  std::vector<double> f1_;  // This is the F1 that each class can be expected to reach by itself.
  std::string positive_;
  std::optional<double> threshold_;  // The user gave it. It is not stored.
};

}  // namespace poolwise
