// The step for a category of many levels, an id, or whole numbers that are codes.
#pragma once

#include "features/folded_labels.h"
#include "features/step.h"

namespace poolwise {

// Gives each level its target statistics and the log of its count. The frequent
// levels also form a category, in which the rare and the unseen ones share a level. The step stores
// hashes of the values, and no cells.
FittedStep FitLevelLookup(const Table& table, std::size_t source, const FoldedLabels& labels);

StepPtr LoadLevelLookup(const Record& record, const Schema& schema);

}  // namespace poolwise
