#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// Gives true and false one spelling each. This is all that the first release did about spellings,
// and its models and pools hold their levels in this form.
std::string_view CanonicalLevel(std::string_view level);

[[noreturn]] void FailOnInfinity(const Table& table, const Column& column, std::size_t row);

// Counts the rows of a category column that have each of its levels.
Indices LevelRows(const Column& column);
// Returns the codes that some row has, in rising order.
Indices UsedCodes(const Column& column);
std::size_t CountMissing(const Column& column);

// Summarises what a column holds across many tables, whatever their order. It lists the levels of a
// category, and not those of text, ids or vectors.
struct ColumnStats {
  void Add(const Column& column);
  void Merge(const ColumnStats& other);

  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  std::map<std::string, std::size_t> level_rows;
  std::size_t rows = 0;
  std::size_t missing = 0;
  bool is_date = false;  // This is not stored.
};
using TableStats = std::vector<ColumnStats>;

// Throws DataError on an infinity.
TableStats StatsOf(const Table& table);

Record SaveStats(const TableStats& stats);
TableStats LoadStats(const Record& record, std::size_t columns);

}  // namespace poolwise
