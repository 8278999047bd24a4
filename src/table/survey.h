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

// Spreadsheets and data frames each spell truth values their own way. This is the one that counts.
std::string_view CanonicalLevel(std::string_view level);

[[noreturn]] void FailOnInfinity(const Table& table, const Column& column, std::size_t row);

// How many rows of a category column have each of its levels.
Indices LevelRows(const Column& column);

// What a column holds across many tables, whatever their order.
struct ColumnSurvey {
  void Add(const Column& column);
  void Merge(const ColumnSurvey& other);

  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  std::map<std::string, std::size_t> level_rows;
  std::size_t rows = 0;
  std::size_t missing = 0;
};
using Survey = std::vector<ColumnSurvey>;

// Throws DataError on an infinity.
Survey SurveyOf(const Table& table);

Record SaveSurvey(const Survey& survey);
Survey LoadSurvey(const Record& record, std::size_t columns);

}  // namespace poolwise
