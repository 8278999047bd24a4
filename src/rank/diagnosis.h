#pragma once

#include <span>

#include "rank/scoring.h"

namespace poolwise {

// Explains a ranking. `ranked` is not empty, and has the best member first.
Diagnosis Diagnose(const Snapshot& snapshot, const BatchSample& sample,
                   std::span<const Scored> ranked, Novelty novelty, const Context& context);

// Compares the batch with a member's rows, column by column. The largest difference comes first.
std::vector<Diagnosis::ColumnDifference> Differences(const Snapshot& snapshot,
                                                     const BatchSample& sample,
                                                     const Member& member);

// Checks the alarm against the `nearest` members, or all of a small pool. If many rows stay novel,
// the batch may be a mixture, so it checks again with the members of a `Shortlist` added.
Novelty FindNovelty(const Snapshot& snapshot, const BatchSample& sample, Indices nearest,
                    const Context& context);

}  // namespace poolwise
