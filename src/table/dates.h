// Dates, times of day and durations in text. Howard Hinnant's date library reads days and offsets.
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "poolwise/table.h"
#include "table/calendar.h"

namespace poolwise {

// A date has a value, in seconds since 1970, under each order that can explain its cell.
struct Date {
  std::optional<double> Under(DateOrder order) const {
    return order == DateOrder::kMonthFirst ? month_first : day_first;
  }
  bool ambiguous() const {
    return day_first && month_first && std::islessgreater(*day_first, *month_first);
  }
  // Returns the only order that explains the cell, if there is just one.
  DateOrder ShownOrder() const {
    return !month_first ? DateOrder::kDayFirst
           : !day_first ? DateOrder::kMonthFirst
                        : DateOrder::kUnknown;
  }

  std::optional<double> day_first;
  std::optional<double> month_first;
  bool short_year = false;
  bool dotted = false;  // Where dates are written with points, the day usually comes first.
};

// It first tries the patterns that fitted the last cell, so one parser should read a whole column.
class DateParser {
 public:
  DateParser();
  DateParser(const DateParser&) = delete;
  DateParser& operator=(const DateParser&) = delete;
  ~DateParser();

  // Reads a day or a month, perhaps with a time of day and an offset from UTC.
  std::optional<Date> ParseDate(std::string_view cell);
  // Reads a time of day or a duration as seconds: 2:30 PM, 36:10:00, 1h 30m, 3 days or PT90M.
  std::optional<double> ParseTime(std::string_view cell);

 private:
  class Fields;

  std::optional<Date> ParseWhole(std::string_view cell);

  std::unique_ptr<Fields> fields_;
};

bool LooksLikeDate(std::string_view cell);

}  // namespace poolwise
