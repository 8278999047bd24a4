#pragma once

#include <vector>

#include "predict/member_model.h"
#include "predict/plan.h"

namespace poolwise {

// Applies a plan: it runs the plan's models on some rows, and combines what they say. Once the plan
// is made, a row's answer does not depend on the other rows. It is safe to share between threads.
class Predictor {
 public:
  // Loads everything that the plan needs, so that later changes to the pool cannot reach it.
  Predictor(SnapshotPtr snapshot, Plan plan, const Context& context);

  const Snapshot& snapshot() const { return *snapshot_; }
  const Plan& plan() const { return plan_; }
  // Returns a model for each of the plan's voters, in the same order.
  const std::vector<MemberModelPtr>& models() const { return models_; }

  Predictions Predict(const Table& rows, const ExternalModels& external, const Context& context,
                      Outputs outputs = Outputs::kProbabilities) const;

 private:
  // The result has a row for each voter, and a column for each of `rows`.
  Matrix<double> RowWeights(const Table& rows, const Context& context) const;

  SnapshotPtr snapshot_;
  Plan plan_;
  std::vector<MemberModelPtr> models_;
  std::vector<MemberPtr> members_;  // It is null for a voter whose weight is the same in every row.
};

}  // namespace poolwise
