#include "table/calendar.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace poolwise {

std::optional<double> DateOfNumber(double number) {
  constexpr double kClockDigits = 1e6;
  if (number >= 1900'01'01 * kClockDigits && number < 2100'01'01 * kClockDigits) {
    const auto clock = static_cast<int>(std::fmod(number, kClockDigits));
    const std::optional<double> day = DateOfNumber(std::floor(number / kClockDigits));
    const int seconds = clock / 10'000 * 3600 + clock / 100 % 100 * 60 + clock % 100;
    return day ? std::optional(*day + seconds) : std::nullopt;
  }
  // Unix times before 1973 cannot be told from the other forms.
  constexpr double kFirstUnixTime = 1e8;
  constexpr double kLastUnixTime = 1e11;
  for (const double ticks : {1.0, 1e3, 1e6, 1e9}) {
    if (const double seconds = number / ticks; seconds >= kFirstUnixTime && seconds < kLastUnixTime)
      return seconds;
  }
  if (number != std::floor(number) || number < kFirstYear || number > kFirstUnixTime)
    return std::nullopt;
  const auto digits = static_cast<int>(number < 10'000 ? number * 10'000 + 101
                                       : number < 1e6  ? number * 100 + 1
                                                       : number);
  const std::chrono::year_month_day day =
      std::chrono::year(digits / 10'000) / (digits / 100 % 100) / (digits % 100);
  return day.ok() && day.year() >= std::chrono::year(kFirstYear)
             ? std::optional(
                   kSecondsPerDay *
                   static_cast<double>(std::chrono::sys_days(day).time_since_epoch().count()))
             : std::nullopt;
}

CalendarDay::CalendarDay(double seconds) {
  constexpr double kMaxDays = 2'900'000;  // This keeps the year within four digits.
  const double days = std::floor(seconds / kSecondsPerDay);
  const std::chrono::sys_days point{
      std::chrono::days(static_cast<int>(std::clamp(days, -kMaxDays, kMaxDays)))};
  const std::chrono::year_month_day parts(point);
  year = static_cast<int>(parts.year());
  month = static_cast<unsigned>(parts.month());
  day = static_cast<unsigned>(parts.day());
  weekday = std::chrono::weekday(point).iso_encoding();
  seconds_of_day = std::clamp(seconds - days * kSecondsPerDay, 0.0, kSecondsPerDay);
}

std::string FormatTime(double seconds) {
  const double days = std::floor(seconds / kSecondsPerDay);
  const auto time = static_cast<int>(CalendarDay(seconds).seconds_of_day);
  return fmt::format("{} days {}{:02}:{:02}:{:02}", days, days < 0 ? "+" : "", time / 3600,
                     time / 60 % 60, time % 60);
}

std::string FormatDate(double seconds) {
  const CalendarDay at(seconds);
  std::string day = fmt::format("{:04}-{:02}-{:02}", at.year, at.month, at.day);
  const auto time = static_cast<int>(at.seconds_of_day);
  if (time == 0) return day;
  return fmt::format("{} {:02}:{:02}:{:02}", day, time / 3600, time / 60 % 60, time % 60);
}

}  // namespace poolwise
