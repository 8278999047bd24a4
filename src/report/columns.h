// What reports say about how columns are read.
#pragma once

#include <string>

#include "report/document.h"

namespace poolwise {

// Says why a field has its type, and how its cells are spelled. It quotes no cell.
std::string HowRead(const Schema::Field& field);

// Lists the columns that are not plain numbers or categories.
Section ColumnsSection(const Schema& schema);
Json ColumnsJson(const Schema& schema);

}  // namespace poolwise
