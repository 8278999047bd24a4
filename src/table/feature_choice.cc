#include "table/feature_choice.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/key_index.h"
#include "table/calendar.h"
#include "table/cells.h"
#include "table/column_stats.h"
#include "table/spellings.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

// With fewer rows, distinct or consecutive values are too easily chance.
constexpr std::size_t kRowsToJudge = 10;
// Whole numbers that start this high are seldom counts or years.
constexpr double kSerialStart = 10'000;

// Returns the last word of a name such as order_no or OrderNo, in lower case.
std::string LastWord(std::string_view name) {
  const auto lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  RemoveSuffix(name, ".");
  std::size_t first = name.size();
  while (first > 0 && IsAsciiLetter(name[first - 1]) &&
         (first == name.size() || !lower(name[first - 1]) || lower(name[first])))
    --first;
  if (first + 2 < name.size() && !lower(name[first + 1]) && lower(name.back())) return "";
  return Lowercase(name.substr(first));
}

bool NamedLikeId(const std::string& name) {
  return Contains(std::array{"id", "uuid", "guid", "userid", "customerid", "clientid", "orderid",
                             "itemid", "productid", "sessionid"},
                  LastWord(name));
}

// These names may also belong to counts, so they need more evidence from the cells.
bool NamedLikeSerial(const std::string& name) {
  return Contains(std::array{"no", "nr", "number", "key", "serial"}, LastWord(name));
}

bool NamedLikeDate(const std::string& name) {
  return Contains(std::array{"date", "datetime", "timestamp", "time", "ts", "at", "epoch",
                             "created", "updated", "modified", "month", "period"},
                  LastWord(name));
}

template <typename Predicate>
bool AllValues(const Column& column, Predicate holds) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (!column.missing(row) && !holds(column.number(row))) return false;
  }
  return true;
}

bool IsWhole(const Column& column) {
  return AllValues(column, [](double value) { return value == std::floor(value); });
}

// Stops counting at `limit`.
std::size_t CountDistinct(const Column& column, std::size_t limit) {
  if (!column.holds_numbers()) return UsedCodes(column).size();
  KeyIndex seen;
  for (std::size_t row = 0; row < column.size() && seen.size() < limit; ++row) {
    if (!column.missing(row)) seen.Add(KeyOfNumber(column.number(row)));
  }
  return seen.size();
}

bool AllDistinct(const Column& column) {
  KeyIndex seen;
  for (std::size_t row = 0; row < column.size() && seen.size() == row; ++row) {
    if (!column.missing(row)) seen.Add(KeyOfNumber(column.number(row)));
  }
  return seen.size() == column.size();
}

bool NearlyAllDistinct(const Column& column, std::size_t percent = 95) {
  return 100 * CountDistinct(column, column.size()) >= percent * column.size();
}

// Numbers such as 202401 and 20240131 are dates by their digits alone, and Unix times by their
// name.
bool HoldsDates(const Column& column) {
  constexpr double kFirstDigits = 1900'01'01;
  constexpr double kLastDigits = 2099'12'31;
  constexpr double kFirstUnixTime = 631'152'000;   // This is 1990.
  constexpr double kLastUnixTime = 4'102'444'800;  // This is 2100.
  const auto digits = [](double value) {
    const double day = value < 1e6 ? 100 * value + 1 : value > 1e13 ? value / 1e6 : value;
    return day >= kFirstDigits && day <= kLastDigits && DateOfNumber(value);
  };
  const auto unix_time = [](double value) {
    const double seconds = value > kLastDigits ? DateOfNumber(value).value_or(0) : 0;
    return seconds >= kFirstUnixTime && seconds <= kLastUnixTime;
  };
  const bool named = NamedLikeDate(column.name());
  return column.has_value() && ((AllValues(column, digits) &&
                                 (named || CountDistinct(column, kRowsToJudge) == kRowsToJudge)) ||
                                (named && AllValues(column, unix_time)));
}

// A measurement that the file is sorted by has tails, and a serial number climbs evenly.
bool ClimbsEvenly(const Column& column) {
  constexpr double kMaxBend = 0.1;
  const double first = column.number(0);
  const double rise = column.number(column.size() - 1) - first;
  for (std::size_t row = 1; row < column.size(); ++row) {
    const double line =
        first + rise * static_cast<double>(row) / static_cast<double>(column.size() - 1);
    if (!(rise * (column.number(row) - column.number(row - 1)) >= 0) ||
        std::abs(column.number(row) - line) > kMaxBend * std::abs(rise))
      return false;
  }
  return true;
}

// `leading` is for a first column with no name, where an id is likely and less evidence will do.
const char* WhyNotWholeNumbers(const Column& column, bool leading) {
  const std::size_t rows = column.size();
  const bool named = NamedLikeId(column.name()) || NamedLikeSerial(column.name());
  if (rows < kRowsToJudge) return nullptr;
  if (named && NearlyAllDistinct(column)) return "an id";
  if (!leading && !AllDistinct(column)) return nullptr;
  const auto values = Map(Iota(rows), [&](std::size_t row) { return column.number(row); });
  const bool rising = std::ranges::is_sorted(values);
  const auto [min, max] = std::ranges::minmax(values);
  const auto count = static_cast<double>(rows);
  const double span = (max - min + 1) / count;
  if (leading && rows >= 3 * kRowsToJudge && min >= kSerialStart && NearlyAllDistinct(column, 90))
    return "an id";
  if (!AllDistinct(column)) return nullptr;
  if (span == 1 && (rising || min == 0 || min == 1)) return "a row counter";
  if (rows < 3 * kRowsToJudge) return nullptr;
  if (leading && (rising || span <= 4)) return "an id";
  // Measurements this close together would have repeated about this many times by chance.
  constexpr double kMinChanceRepeats = 15;
  if (count / (2 * span) >= kMinChanceRepeats) return "a serial number";
  return ClimbsEvenly(column) ? "a serial number" : nullptr;
}

const char* LooksLike(const Table& table, std::size_t position) {
  const Column& column = table.columns()[position];
  if (column.type() == ColumnType::kCategory || column.type() == ColumnType::kId) {
    const bool unique =
        NamedLikeId(column.name()) ? column.size() > 1 : column.size() >= kRowsToJudge;
    return unique && NearlyAllDistinct(column) ? "an id" : nullptr;
  }
  if (column.type() == ColumnType::kText)
    return NamedLikeId(column.name()) && NearlyAllDistinct(column) ? "an id" : nullptr;
  // In a table of word counts, "date" and "id" are just words.
  const auto flag = [](double value) { return value == 0 || value == 1; };
  if (column.type() != ColumnType::kNumber || AllValues(column, flag) || HoldsDates(column))
    return nullptr;
  const std::string lower = Lowercase(column.name());
  if (Contains(std::array{"date", "datetime", "timestamp"}, lower))
    return "a time on a scale of its own";
  if (!IsWhole(column)) return nullptr;
  const bool unnamed = column.name() == Table::PositionName(position);
  // A stand-in name on its own marks an empty header cell, but c1 beside c2 is a real name.
  const bool nameless_first = position == 0 && table.named() && table.columns().size() > 1 &&
                              unnamed && table.columns()[1].name() != Table::PositionName(1);
  if (nameless_first || lower.starts_with("unnamed: 0") || lower.starts_with("__index_level_"))
    return "a row index";
  if (NamedLikeId(column.name()) && NearlyAllDistinct(column)) return "an id";
  const std::size_t missing = CountMissing(column);
  if (kRowsToJudge * missing > column.size()) return nullptr;
  const auto present = [&](std::size_t row) { return !column.missing(row); };
  return WhyNotWholeNumbers(missing == 0 ? column : column.Take(Where(column.size(), present)),
                            position == 0 && unnamed);
}

Column WithReason(const Column& column, std::string reason) {
  CellFormat format = column.format();
  format.reason = std::move(reason);
  return column.WithFormat(std::move(format));
}

bool IsBoolean(const Column& column) {
  return column.has_value() && std::ranges::all_of(UsedCodes(column), [&](std::size_t code) {
           const std::string level = UsualSpelling(column.levels()[code], {.na_is_missing = true});
           return level == "0" || level == "1" || level.empty();
         });
}

// Returns why the values name things, such as customers or orders, or else null.
const char* WhyId(const Column& column) {
  constexpr std::size_t kManyValues = 50;
  // The lines of one order share its serial number.
  if (column.holds_numbers() && column.size() > kManyValues && column.number(0) >= kSerialStart &&
      ClimbsEvenly(column) && IsWhole(column) &&
      CountDistinct(column, kManyValues) == kManyValues && !AllDistinct(column))
    return "it climbs as a serial number does";
  if (column.type() == ColumnType::kNumber && !NamedLikeId(column.name()) &&
      !NamedLikeSerial(column.name()))
    return nullptr;
  if (column.holds_numbers() && !IsWhole(column)) return nullptr;
  const std::size_t distinct = CountDistinct(column, kManyValues + 1);
  const bool counts = column.holds_numbers() && !AllValues(column, [](double x) { return x != 0; });
  if ((NamedLikeId(column.name()) && distinct > 2 && !(counts && distinct < kRowsToJudge)) ||
      (NamedLikeSerial(column.name()) && distinct > kManyValues))
    return "its name says that it identifies something";
  // The share of levels that occur once is the share of new rows that will bring a new one (Good
  // 1953).
  constexpr std::size_t kRowsPerNewLevel = 5;
  const bool open = !column.holds_numbers() && distinct > kManyValues &&
                    kRowsPerNewLevel * std::ranges::count(LevelRows(column), 1) > column.size();
  return open ? "many of its levels occur only once" : nullptr;
}

}  // namespace

std::string WhyNotFeature(const Table& table, std::size_t position, bool keep_empty,
                          const std::optional<Column>& labels) {
  const Column& column = table.columns()[position];
  // Nothing can be learned from an empty column, and its type is unknown.
  if (column.size() >= kRowsToJudge && !column.has_value()) return keep_empty ? "" : "is empty";
  if (labels && labels->size() == column.size() && NamedLikeId(column.name()) &&
      CountDistinct(column, 3) > 2 && CopiesTarget(column, Factor(*labels)))
    return "looks like the id of the label";
  const char* kind = LooksLike(table, position);
  return kind == nullptr ? "" : std::string("looks like ") + kind;
}

Column AsFeature(Column column) {
  const bool category = column.type() == ColumnType::kCategory;
  if (!column.format().declared && (category || column.type() == ColumnType::kNumber)) {
    if (category && IsBoolean(column))
      return WithReason(column.As(ColumnType::kNumber), "its cells are true or false");
    if (!category && HoldsDates(column))
      return WithReason(column.As(ColumnType::kDate), "its numbers are dates");
    if (const char* reason = WhyId(column)) column = WithReason(column.As(ColumnType::kId), reason);
  }
  // A batch's 4.268 is then a fraction too.
  if (CellFormat format = column.format(); column.type() == ColumnType::kNumber &&
                                           format.decimal == 0 && format.thousands == 0 &&
                                           !IsWhole(column)) {
    format.decimal = '.';
    return column.WithFormat(std::move(format));
  }
  if (column.type() != ColumnType::kCategory && column.type() != ColumnType::kId) return column;
  const CellFormat format = MergingFormat(column);
  return MergeSpellings(column, format).WithFormat(format);
}

}  // namespace poolwise
