// A plan says which models predict a batch, with what weights, and how their answer is corrected.
// Pools, streams, backtests and Dask all make theirs here, and apply them with a `Predictor`.
#pragma once

#include <vector>

#include "predict/evidence.h"
#include "predict/voters.h"

namespace poolwise {

// A plan's size does not depend on the batch. It is valid for only one state of one pool.
struct Plan {
  Record Save(const Snapshot& snapshot) const;
  // Throws DataError if the pool is no longer in the state that the plan was made for.
  static Plan Load(const Record& record, const Snapshot& snapshot, const Context& context);

  // Returns whether the pool's trials speak for this plan, which they do for a blend of members
  // that mostly have samples.
  bool LikeTrials(const Snapshot& snapshot) const;

  std::vector<Voter> voters;  // The heaviest comes first, and their weights sum to 1.
  Adaptation adaptation;
  // If the blend is corrected, the corrections are fitted to these rows of the batch. A plan must
  // therefore never be logged or reported.
  Table rows;
  // This is the chance that the batch is from domains that the pool knows.
  double chance_of_known = 0.5;
  Decision decision;
};

// Makes plans for one state of a pool, and keeps the work that one plan can share with the next.
class Planner {
 public:
  explicit Planner(SnapshotPtr snapshot) : snapshot_(snapshot), mixer_(std::move(snapshot)) {}

  // Throws DataError if no member has a model that can be run.
  Plan Make(const Evidence& evidence, const BlendOptions& options, const Context& context);

 private:
  // Applies what the pool's fit has learned to a plan that has only members so far.
  void ApplyFit(Plan& plan, const Evidence& evidence, const BlendOptions& options,
                const Context& context) const;

  SnapshotPtr snapshot_;
  ClassMixer mixer_;
};

// Returns the members whose models can be run, which are the only ones that a plan may use.
Indices RunnableMembers(const Snapshot& snapshot, const ExternalModels& external);

// Checks the options, and makes the plan for a batch. The alarm is checked too if `novelty` is
// given.
Plan PlanBatch(const SnapshotPtr& snapshot, const Batch& batch, const BlendOptions& options,
               const Context& context, Novelty* novelty = nullptr);

}  // namespace poolwise
