// The alarm. A permutation p-value would flag most ordinary batches, since consecutive rows are
// never a fair sample, so this asks only whether rows lie where stored rows do.
#pragma once

#include <span>
#include <vector>

#include "rank/query.h"

namespace poolwise {

// `likely` members vouch for the rows near their own.
Novelty CheckNovelty(const Snapshot& snapshot, const BatchSample& sample,
                     std::span<const std::size_t> likely, const Context& context);

// The columns in which over half of `cells` is unlike anything in `stats`, or a few are wildly so.
std::vector<Novelty::ColumnAlarm> CheckColumns(const TableStats& stats, const Table& cells);

}  // namespace poolwise
