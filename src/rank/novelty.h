// The alarm asks whether a batch's rows lie much further from the stored rows than one member's do
// from the others', and whether a column is broken. A permutation p-value would
// flag most ordinary batches, since consecutive rows are never a fair sample.
#pragma once

#include <span>
#include <vector>

#include "rank/query.h"

namespace poolwise {

// A row of the sample is novel unless it is near a stored row of one of the `likely` members, or of
// a spread of the others.
Novelty CheckNovelty(const Snapshot& snapshot, const BatchSample& sample,
                     std::span<const std::size_t> likely, const Context& context);

}  // namespace poolwise
