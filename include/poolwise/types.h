#pragma once

#include <span>
#include <string>

#include "poolwise/runtime.h"
#include "poolwise/table.h"

namespace poolwise {

// Settles the types of text columns that were never declared to be categories, as in a data frame.
// Those that a file's reader would take for numbers become numbers, with a notice, and a stray word
// in one throws DataError. The `categorical` ones, and those of a few numbered levels, stay as they
// are.
Table SettleTypes(const Table& table, std::span<const std::string> categorical,
                  const Runtime& runtime = {});

}  // namespace poolwise
