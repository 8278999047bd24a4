#pragma once

#include <vector>

#include "pool/snapshot.h"

namespace poolwise {

// Predicts each group of the table as `predict` would, and judges the result.
std::vector<Assessment> AssessGroups(const SnapshotPtr& snapshot, const Table& table,
                                     const BatchColumns& columns, const BlendOptions& options,
                                     const Context& context);

}  // namespace poolwise
