#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "poolwise/read.h"
#include "poolwise/runtime.h"
#include "poolwise/table.h"

namespace poolwise {

// Works out what the text in a data frame's columns means, as a file's reader would: numbers,
// dates, times, vectors, free text or categories. Of `options`, it follows `types`, `categorical`,
// `skip`, `missing` and `decimal`. A stray word among numbers throws DataError.
//
// Columns whose format is `coded` do not become plain numbers. Nor
// do those with only a few numbered levels. A lone column of sparse vectors becomes a column for
// each dimension, if that takes little room.
Table SettleTypes(const Table& table, const ReadOptions& options = {}, const Runtime& runtime = {});

// Returns labels as a category in which each value has one spelling, so that 1, 1.0 and True are
// one class. That is the spelling in `classes`, if they have the value. It gives a notice if the
// labels seem to be those classes under other names.
Column KnownLabels(const Column& labels, std::span<const std::string> classes = {},
                   const Runtime& runtime = {});

// Returns the targets of a regression as numbers. Throws DataError on one that is not a finite
// number.
Column AsTargets(const Column& targets);

enum class Period : std::uint8_t { kDay, kWeek, kMonth, kQuarter, kYear };
template <>
inline constexpr std::array kNames<Period>{"day", "week", "month", "quarter", "year"};

// Names each row's period, as in 2024-01-31, 2024-W05, 2024-01, 2024-Q1 or 2024. Weeks are ISO's,
// and start on Monday. Throws DataError on a cell that is not a date.
Column Periods(const Column& dates, Period period);

// Says which column divides rows into domains, as a user writes it: COLUMN or COLUMN:PERIOD.
struct DomainColumn {
  explicit DomainColumn(const std::string& spelling);
  // Returns each row's domain, given that column's cells.
  Column Domains(const Column& cells) const;

  std::string name;
  std::optional<Period> period;
};

}  // namespace poolwise
