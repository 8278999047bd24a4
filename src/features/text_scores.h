// The step for free text, and for codes whose parts may mean something.
#pragma once

#include "features/folded_labels.h"
#include "features/step.h"

namespace poolwise {

// Gives linear scores of the cell's terms. Free text also gets its length, and its shares of digits
// and of capitals.
FittedStep FitTextScores(const Table& table, std::size_t source, const FoldedLabels& labels,
                         const Context& context);

StepPtr LoadTextScores(const Record& record, const Schema& schema);

}  // namespace poolwise
