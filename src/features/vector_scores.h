// The step for vectors, both embeddings and the rows of a sparse matrix.
#pragma once

#include "features/folded_labels.h"
#include "features/step.h"

namespace poolwise {

// Gives linear scores of the whole vector, and a column each for the dimensions that are often
// filled or that go with the label. Time and memory grow with the entries, not with the dimension.
FittedStep FitVectorScores(const Table& table, std::size_t source, const FoldedLabels& labels,
                           const Context& context);

StepPtr LoadVectorScores(const Record& record, const Schema& schema);

}  // namespace poolwise
