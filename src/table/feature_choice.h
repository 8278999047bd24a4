// Decides whether a column is a feature, and in which form.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "poolwise/table.h"

namespace poolwise {

// Says why a column should be left out, as in "looks like a serial number", or returns "".
std::string WhyNotFeature(const Table& table, std::size_t position, bool keep_empty,
                          const std::optional<Column>& labels);

// Returns the column as a new model or pool will read it. True and false become numbers, ids and
// dates that are held as numbers get their types, and levels get their usual spellings.
Column AsFeature(Column column);

}  // namespace poolwise
