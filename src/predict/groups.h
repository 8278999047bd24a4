#pragma once

#include "pool/snapshot.h"
#include "poolwise/batch.h"

namespace poolwise {

// Plans and predicts each group's rows as a batch of their own. `whole` is held in one block.
GroupedPredictions PredictGroups(const SnapshotPtr& snapshot, const Batch& whole,
                                 const Column& groups, const BlendOptions& options, Outputs outputs,
                                 const Context& context);

}  // namespace poolwise
