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

// Maps the ways in which spreadsheets and data frames spell true and false to one spelling each.
std::string_view CanonicalLevel(std::string_view level);

[[noreturn]] void FailOnInfinity(const Table& table, const Column& column, std::size_t row);

// Counts the rows of a category column that have each of its levels.
Indices LevelRows(const Column& column);

// Summarises what a column holds across many tables, whatever their order.
struct ColumnStats {
  void Add(const Column& column);
  void Merge(const ColumnStats& other);

  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  std::map<std::string, std::size_t> level_rows;
  std::size_t rows = 0;
  std::size_t missing = 0;
};
using TableStats = std::vector<ColumnStats>;

// Throws DataError on an infinity.
TableStats StatsOf(const Table& table);

Record SaveStats(const TableStats& stats);
TableStats LoadStats(const Record& record, std::size_t columns);

}  // namespace poolwise
