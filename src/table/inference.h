// Decides what the text in a column means, for files and frames alike.
#pragma once

#include <span>

#include "table/requests.h"

namespace poolwise {

// Returns the type that a category's cells show, with a format that gives the reason.
Request InferType(const Column& given);

// Returns whether `ReadOptions::plain_types` allows the type. It allows money, but not units.
bool IsPlain(const Request& inferred);

// Reads a category as the type that its cells show. Throws DataError on a stray word among numbers.
// Dates that cannot be read stay as they are, with a format that is `unreadable`.
Column Settle(const Column& column, const Request& inferred, Origin origin);

// Reads the `unreadable` columns again, in the order of day and month that other columns have.
void ShareDateOrder(std::span<Column> columns, const Origin& origin);

}  // namespace poolwise
