#pragma once

#include <span>

#include "rank/scoring.h"

namespace poolwise {

// For the members of a ranking, the best first.
Diagnosis Diagnose(const Snapshot& snapshot, const BatchSample& sample,
                   std::span<const Scored> ranked, Novelty novelty, const Context& context);

// The members that may vouch for the sample's rows are those near it. Only if they leave many rows
// unexplained does it look further, for the other parts of a mixture.
Novelty FindNovelty(const Snapshot& snapshot, const BatchSample& sample, Indices nearest,
                    const Context& context);

}  // namespace poolwise
