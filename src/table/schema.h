// Matches tables to a schema, and stores both.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/record.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

Schema::Field FieldOf(const Column& column, std::size_t position);
// Returns a schema with a field for every column of `table`.
Schema SchemaOf(const Table& table);

bool SameColumns(const Schema& a, const Schema& b);
// Returns whether `wider` has the fields of `schema`, followed by one or more fields of numbers.
bool Extends(const Schema& wider, const Schema& schema);

// Takes over what `other` knows of missing cells, units and the order of dates. Throws DataError if
// a column has another unit there.
void Absorb(Schema& schema, const Schema& other);

// Throws DataError if two columns have one name.
void RequireDistinctNames(std::span<const std::string> names, std::string_view source);

// Finds each field's position among `names`. It matches by name, or by position if either side has
// no names, and throws a DataError that names what is missing.
Indices Locate(const Schema& schema, std::span<const std::string> names, bool named,
               std::string_view source);

// An array has a column for each dimension, and a sparse matrix one column of vectors. This turns
// either into the other, if the schema was made for that.
Table InShapeOf(const Schema& schema, const Table& table);

// Returns the schema's columns, in its order, read by its types and formats. A column that needs no
// change shares its cells.
Table Conform(const Schema& schema, const Table& given);

Record SaveSchema(const Schema& schema);
Schema LoadSchema(const Record& record);

// Stores the cells of a conformed table, with only the levels that occur.
Record SaveCells(const Table& table);
// Fields of numbers that have been added to the schema since then are zero.
Table LoadCells(const Record& record, const Schema& schema);

}  // namespace poolwise
