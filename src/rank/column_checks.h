// Finds the columns of a batch that are broken, and not just shifted. A new domain may differ from
// the members as much as they differ from each other, so each check has a margin for that.
#pragma once

#include <span>
#include <vector>

#include "pool/member.h"
#include "poolwise/ranking.h"
#include "rank/swapped_columns.h"

namespace poolwise {

inline constexpr const char* kStuckProblem = "is stuck at one value";

// `stats` cover the whole pool. `members` are a spread of it, and those that are near the batch.
std::vector<Novelty::ColumnAlarm> CheckColumns(const TableStats& stats,
                                               std::span<const MemberPtr> members,
                                               const SwapCheck& swaps, const Table& cells);

}  // namespace poolwise
