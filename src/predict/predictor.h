#pragma once

#include <vector>

#include "predict/batch_correction.h"
#include "predict/member_model.h"
#include "predict/plan.h"
#include "predict/row_weights.h"
#include "predict/value_rule.h"

namespace poolwise {

// Applies a plan: it runs the plan's models on some rows, combines what they say, and corrects the
// result. Once the plan is made, a row's answer does not depend on the other rows. It is safe to
// share between threads.
class Predictor {
 public:
  // Loads everything that the plan needs, so that later changes to the pool cannot reach it.
  Predictor(SnapshotPtr snapshot, Plan plan, const Context& context);

  const Snapshot& snapshot() const { return *snapshot_; }
  const Plan& plan() const { return plan_; }
  const DecisionRule& rule() const { return rule_; }
  // Only a regression has this.
  const ValueRule& value_rule() const { return *value_rule_; }
  // Returns a model for each of the plan's voters, in the same order.
  const std::vector<MemberModelPtr>& models() const { return models_; }

  Predictions Predict(const Table& rows, const ExternalModels& external, const Context& context,
                      Outputs outputs = Outputs::kProbabilities) const;

 private:
  // `correction` may be null. `table` is conformed.
  Predictions Combine(const Table& table, const ExternalModels& external,
                      const BatchCorrection* correction, Outputs outputs,
                      const Context& context) const;
  // Returns null unless the pool's trials speak for the plan.
  FitPtr TestedFit(const Context& context) const;
  double SetFloor(double coverage, const Context& context) const;

  SnapshotPtr snapshot_;
  Plan plan_;
  std::vector<MemberModelPtr> models_;
  RowWeights row_weights_;
  std::optional<BatchCorrection> correction_;
  // The plan's rows are often the whole batch, so the models need not be run on them twice.
  Predictions uncorrected_;
  DecisionRule rule_;
  std::optional<double> set_floor_;
  std::optional<ValueRule> value_rule_;
};

}  // namespace poolwise
