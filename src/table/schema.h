// Matches tables to a schema, and stores both.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/record.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// Returns a schema with a field for every column of `table`.
Schema SchemaOf(const Table& table);

// Throws DataError if two columns have one name.
void RequireDistinctNames(std::span<const std::string> names, std::string_view source);

// Finds each field's position among `names`. It matches by name, or by position if either side has
// no names, and throws a DataError that names what is missing.
Indices Locate(const Schema& schema, std::span<const std::string> names, bool named,
               std::string_view source);

// Returns the schema's columns, in its order and of its types. A column that already has the right
// type shares its cells.
Table Conform(const Schema& schema, const Table& table);

Record SaveSchema(const Schema& schema);
Schema LoadSchema(const Record& record);

// Stores the cells of a conformed table, with only the levels that occur.
Record SaveCells(const Table& table);
Table LoadCells(const Record& record, const Schema& schema);

}  // namespace poolwise
