// Dates and times as they are held, in seconds.
#pragma once

#include <optional>
#include <string>

namespace poolwise {

inline constexpr double kSecondsPerDay = 86'400;
// An earlier year is taken for a misreading, such as that of the 24 in 24/1/2.
inline constexpr int kFirstYear = 1000;

// Reads a year, digits such as 202401, 20240131 or 20240131235959, or a Unix time in seconds or any
// of their thousandths.
std::optional<double> DateOfNumber(double number);

struct CalendarDay {
  explicit CalendarDay(double seconds);

  int year;
  unsigned month;
  unsigned day;
  unsigned weekday;  // Monday is 1.
  double seconds_of_day;
};

// Gives the ISO form, to the second. It leaves out a time of midnight.
std::string FormatDate(double seconds);

// Spells a duration as pandas does, which is how the first release stored one as a category.
std::string FormatTime(double seconds);

}  // namespace poolwise
