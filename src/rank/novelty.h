// The alarm asks only whether a batch's rows lie where stored rows do. A permutation p-value would
// flag most ordinary batches, since consecutive rows are never a fair sample.
#pragma once

#include <span>
#include <vector>

#include "rank/query.h"

namespace poolwise {

// A row of the sample is novel unless it is near a stored row of one of the `likely` members.
Novelty CheckNovelty(const Snapshot& snapshot, const BatchSample& sample,
                     std::span<const std::size_t> likely, const Context& context);

// Lists the columns in which over half of `cells` is unlike anything in `stats`, or in which
// several values lie very far outside the known range.
std::vector<Novelty::ColumnAlarm> CheckColumns(const TableStats& stats, const Table& cells);

}  // namespace poolwise
