#pragma once

#include "rank/scoring.h"

namespace poolwise {

// Ranks one state of a pool. The result never needs the pool's file again.
Ranking RankBatch(const SnapshotPtr& snapshot, const Batch& batch, const RankOptions& options,
                  const MemberAccuracy& accuracy, const Context& context);

}  // namespace poolwise
