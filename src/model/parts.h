// What a Model is made of, and the steps of training that evaluation shares.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/set_calibration.h"
#include "ensemble/boosting.h"
#include "ensemble/methods.h"
#include "features/binner.h"
#include "features/encoder.h"
#include "features/steps.h"
#include "model/decision_rule.h"
#include "model/target_scale.h"
#include "poolwise/model.h"

namespace poolwise {

struct Model::Parts {
  // Puts `classes` in their usual order, and keeps `learned` pointing at the same ones.
  void OrderClasses();
  bool regresses() const { return label_type == LabelType::kContinuous; }
  std::size_t outputs() const { return regresses() ? 1 : learned.size(); }

  // A row's standardised spread is `factor` times the sum of `floor` and what `sizes` predicts.
  struct Spread {
    Model sizes;
    double floor;
    double factor;
  };

  Schema schema;
  Steps steps;  // The encoder and the binner read what these make of the columns.
  Encoder encoder;
  std::optional<Binner> binner;  // A model has this if boosted trees were among its learners.
  std::vector<std::string> classes;
  LabelType label_type = LabelType::kText;
  Indices learned;  // the classes that had weight, which are the classifier's outputs
  ScorerPtr classifier;
  TrainSummary summary;
  std::optional<DecisionRule> rule;  // A model from release 0.1.0 has none.
  SetCalibration sets;               // It has no rows if training held none out.
  TargetScale scale;                 // Only a regression has these two.
  std::optional<Spread> spread;
  Readers readers;  // This is not stored.
};

// A dataset, encoded and divided into folds.
class Training {
 public:
  // Columns that are ready have been through the steps already. Their model gets no spread.
  enum class Columns : std::uint8_t { kRaw, kReady };

  Training(const Dataset& given, const TrainOptions& options, const Context& context,
           Columns columns = Columns::kRaw);

  std::size_t classes() const { return parts_.learned.size(); }
  // The method boosting has no such problem.
  const Problem& problem() const { return *problem_; }
  // Fits the one method that the options name. `held_out` gets, for each of the given rows, the
  // probability of its own class from a fit that did not see it, or NaN if there was no such fit.
  // In a regression it gets that fit's prediction less the target.
  Model Fit(const TrainOptions& options, const Context& context,
            std::vector<float>* held_out = nullptr) const;
  Model Finish(Fitted fitted, const TrainOptions& options, const Context& context) const;

 private:
  // Sets what the model knows of its classes or targets, and returns each used row's class.
  Indices LearnLabels(const Dataset& all, const Dataset& used);
  bool IsConstant() const {
    return parts_.regresses() ? parts_.scale.deviation == 0 : classes() == 1;
  }
  Fitted FitClassifier(const TrainOptions& options, const Context& context) const;

  Clock::time_point start_ = Clock::now();
  Model::Parts parts_;
  std::size_t rows_ = 0;
  std::size_t given_rows_;
  Indices places_;  // These are the places of the problem's rows among the given ones.
  Indices labels_;  // These two are in the order of `places_`.
  std::vector<float> weights_;
  std::vector<float> targets_;     // A regression has these, standardised.
  std::optional<Table> features_;  // They are kept if a spread is to be fitted.
  std::optional<Problem> problem_;
  std::optional<BinnedProblem> binned_;
};

// Throws DataError unless the calibration has enough rows for the coverage.
void RequireRowsFor(double coverage, const SetCalibration& sets);

Predictions Predict(const Model::Parts& model, const Table& batch, EncodingTally& tally,
                    const Context& context, Outputs outputs = Outputs::kProbabilities);

}  // namespace poolwise
