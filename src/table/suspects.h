// Finds signs that a table is not what its owner thinks it is.
#pragma once

#include <vector>

#include "base/context.h"
#include "poolwise/table.h"
#include "table/labels.h"

namespace poolwise {

// Returns the values, such as -9999, that seem to be written in place of missing numbers. Each is
// an extreme that repeats, and lies far from all the other values.
std::vector<double> FillValues(const Column& column);
// Makes such cells missing, so that they do not set a column's scale.
Table WithoutFillValues(const Table& table);

// Returns whether each class has one value of the column, and each value one class.
bool CopiesTarget(const Column& column, const Factor& labels);

// Gives a notice for each column with a fill value, and for each that copies the target.
void WarnOfSuspectColumns(const Dataset& data, const Context& context);

}  // namespace poolwise
