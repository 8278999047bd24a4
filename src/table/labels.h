// A dataset's rows as training sees them: numbered classes and checked weights.
#pragma once

#include <string>
#include <vector>

#include "base/context.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// The values that occur in a column, in natural order, and each row's place among them.
struct Factor {
  static constexpr std::size_t kMissing = -1;
  explicit Factor(const Column& column);
  // The rows of each value.
  std::vector<Indices> RowsByValue() const;

  std::vector<std::string> values;
  Indices codes;
};

// Throws DataError unless there are rows and columns, everything has one entry for each row, the
// weights are usable, and the labels, if any, look like classes.
void CheckDataset(const Dataset& data);

// The rows that have a positive weight and, if there are labels, a label. Counts the unlabelled
// ones in a notice, and throws DataError if none is left.
Indices UsableRows(const Dataset& data, const Context& context);

}  // namespace poolwise
