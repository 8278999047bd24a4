// Splits for cross-validation.
#pragma once

#include <cstddef>

#include "base/context.h"
#include "base/random.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// Numbers the sets of rows that no split may divide: the user's groups, or else copies of one row.
// Rows that are equal only because the columns have few values are not copies.
Indices GroupRows(const Dataset& data);

std::size_t CountGroups(const Indices& groups);

// Each row's fold, with every class spread as evenly as the groups allow. `folds` is at most the
// number of groups, and none comes out empty.
Indices AssignFolds(const Indices& labels, const Indices& groups, std::size_t folds, Random random);

}  // namespace poolwise
