#include "table/dates.h"

// Names of months are English, whatever the host's locale is.
#define ONLY_C_LOCALE 1
#include <date/date.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <istream>
#include <regex>
#include <unordered_map>

#include "base/sequence.h"
#include "table/amounts.h"
#include "table/cells.h"

namespace poolwise {
namespace {

constexpr std::size_t kMaxCellBytes = 64;

struct DayPattern {
  const char* pattern;
  bool either_order = false;  // The day and the month may change places.
};

// At most one of them fits a cell. Patterns with no day stand for the first of the month.
constexpr std::array<DayPattern, 27> kDayPatterns = {{
    {"%Y-%m-%d"},       {"%Y/%m/%d"},       {"%Y.%m.%d"},       {"%Y年%m月%d日"},
    {"%d/%m/%Y", true}, {"%d-%m-%Y", true}, {"%d.%m.%Y", true}, {"%d/%m/%y", true},
    {"%d-%m-%y", true}, {"%d.%m.%y", true}, {"%d %b %Y"},       {"%d-%b-%Y"},
    {"%d/%b/%Y"},       {"%d. %b %Y"},      {"%d %b, %Y"},      {"%b %d, %Y"},
    {"%b %d %Y"},       {"%b. %d, %Y"},     {"%d %b %y"},       {"%d-%b-%y"},
    {"%Y-%b-%d"},       {"%Y-%m"},          {"%Y/%m"},          {"%m/%Y"},
    {"%b %Y"},          {"%b-%Y"},          {"%b-%y"},
}};

double SecondsOf(date::year_month_day day) {
  return kSecondsPerDay * date::sys_days(day).time_since_epoch().count();
}

// Returns the seconds in a unit. A lone m or d could be metres or anything, and so needs company.
std::optional<double> SecondsPer(std::string_view unit, bool alone) {
  constexpr std::array<std::pair<std::string_view, double>, 15> kUnits = {{
      {"w", 604'800},
      {"week", 604'800},
      {"d", 86'400},
      {"day", 86'400},
      {"h", 3600},
      {"hr", 3600},
      {"hour", 3600},
      {"m", 60},
      {"min", 60},
      {"minute", 60},
      {"s", 1},
      {"sec", 1},
      {"second", 1},
      {"ms", 1e-3},
      {"us", 1e-6},
  }};
  if (alone && unit.size() == 1 && unit != "h" && unit != "s") return std::nullopt;
  if (unit.size() > 2) RemoveSuffix(unit, "s");
  const auto* found = std::ranges::find(kUnits, unit, [](const auto& one) { return one.first; });
  return found == kUnits.end() ? std::nullopt : std::optional(found->second);
}

// Rewrites a few forms as ones that have a pattern.
std::string InUsualForm(std::string_view cell) {
  static const std::array<std::pair<std::regex, const char*>, 7> rewrites = {{
      {std::regex(R"(^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d))"), "$1-$2-$3T$4:$5:$6"},
      {std::regex(R"(^([A-Za-z]{3} +\d+) (\d\d:\S+(?: [A-Z]+)?) (\d{4})$)"), "$1 $3 $2"},
      {std::regex(R"((\d)(?:st|nd|rd|th)\b)"), "$1"},
      {std::regex(R"(^(\d{4})[- ]?Q1$)"), "$1-01"},
      {std::regex(R"(^(\d{4})[- ]?Q2$)"), "$1-04"},
      {std::regex(R"(^(\d{4})[- ]?Q3$)"), "$1-07"},
      {std::regex(R"(^(\d{4})[- ]?Q4$)"), "$1-10"},
  }};
  std::string text(cell);
  if (std::ranges::none_of(cell, IsAsciiLetter)) return text;
  for (const auto& [form, usual] : rewrites) text = std::regex_replace(text, form, usual);
  return text;
}

// Lets a stream read text without copying it.
class ViewBuffer : public std::streambuf {
 public:
  void Show(std::string_view text) {
    char* first = const_cast<char*>(text.data());  // NOLINT(*-const-cast): it is only read
    setg(first, first, first + text.size());
  }
  std::string_view rest() const { return {gptr(), egptr()}; }
};

}  // namespace

class DateParser::Fields {
 public:
  using Values = date::fields<std::chrono::seconds>;

  // Reads what `text` starts with by `pattern`, and moves past it.
  std::optional<Values> Take(std::string_view& text, const char* pattern,
                             std::chrono::minutes* offset = nullptr) {
    Values values;
    buffer_.Show(text);
    stream_.clear();
    date::from_stream(stream_, pattern, values, static_cast<std::string*>(nullptr), offset);
    if (stream_.fail() || LeadingDigits(buffer_.rest()) > 0) return std::nullopt;
    text = buffer_.rest();
    return values;
  }

  // Reads 14:30, 14:30:05.25 or 2:30 PM as seconds. The hours of a duration may pass 23.
  static std::optional<double> TakeClock(std::string_view& text) {
    std::string_view rest = text;
    const auto field = [&](std::size_t digits) {
      double value = 0;
      for (const char digit : rest.substr(0, digits)) value = 10 * value + (digit - '0');
      rest.remove_prefix(digits);
      return value;
    };
    const auto has_sixtieths = [&] {
      return rest.starts_with(':') && LeadingDigits(rest.substr(1)) == 2 && rest[1] < '6' &&
             RemovePrefix(rest, ":");
    };
    const double hours = field(LeadingDigits(rest));
    if (rest.size() == text.size() || !has_sixtieths()) return std::nullopt;
    double seconds = 60 * field(2);
    if (has_sixtieths()) {
      seconds += field(2);
      if (rest.size() > 1 && IsDigit(rest[1]) &&
          (RemovePrefix(rest, ".") || RemovePrefix(rest, ","))) {
        const std::size_t digits = LeadingDigits(rest);
        seconds += field(digits) / std::pow(10, digits);
      }
    }
    const std::string half = Lowercase(Trim(rest).substr(0, 2));
    const bool twelve_hours = (half == "am" || half == "pm") && hours <= 12;
    text = twelve_hours ? Trim(rest).substr(2) : rest;
    const double hour = twelve_hours ? std::fmod(hours, 12) + (half == "pm" ? 12 : 0) : hours;
    return 3600 * hour + seconds;
  }

  // Reads all that follows a day, and returns the seconds to add to it.
  std::optional<double> TimeOfDay(std::string_view text) {
    if (text.empty()) return 0;
    if (!RemovePrefix(text, "T") && !RemovePrefix(text, ":") && !RemovePrefix(text, " at"))
      RemovePrefix(text, ",");
    text = Trim(text);
    const std::optional<double> clock = TakeClock(text);
    const std::optional<double> offset = Offset(text);
    if (!clock || *clock > kSecondsPerDay || !offset) return std::nullopt;
    return *clock - *offset;
  }

  // Reads all that follows a time, and returns its offset from UTC in seconds. Names such as EST
  // mean different zones in different countries, so they give none.
  std::optional<double> Offset(std::string_view text) {
    if (text.empty()) return 0;
    const auto skip_name = [&] {
      constexpr std::size_t kMaxLetters = 5;
      text = Trim(text);
      const std::size_t letters =
          std::min(text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), text.size());
      if (letters <= kMaxLetters) text.remove_prefix(letters);
    };
    skip_name();
    std::chrono::minutes offset{0};
    // The library overflows on a minus that no valid offset follows, so it is not shown the sign.
    const bool west = RemovePrefix(text, "-");
    if ((west || RemovePrefix(text, "+")) &&
        (LeadingDigits(text) == 0 || !Take(text, Contains(text, ':') ? "%Ez" : "%z", &offset)))
      return std::nullopt;
    if (west) offset = -offset;
    skip_name();
    return text.empty() ? std::optional(std::chrono::duration<double>(offset).count())
                        : std::nullopt;
  }

  std::optional<Date> ParseBy(std::string_view text, const DayPattern& form) {
    const std::string_view pattern = form.pattern;
    // 1.2.10 is a version, and a date with points and a short year has all its six digits.
    if (pattern == "%d.%m.%y" && (text.size() < 8 || text[5] != '.')) return std::nullopt;
    const auto read = [&](const char* one) -> std::optional<double> {
      std::string_view rest = text;
      const std::optional<Values> values = Take(rest, one);
      if (!values) return std::nullopt;
      const bool monthly = !pattern.contains("%d");
      const date::year_month_day day =
          values->ymd.year() / values->ymd.month() / (monthly ? date::day(1) : values->ymd.day());
      const std::size_t taken = text.size() - rest.size();
      const bool short_year = pattern.ends_with("%y") && !IsDigit(text[taken - 2]);
      const int year = static_cast<int>(day.year());
      // Many codes look like a year and a month, so only a recent year will do for one.
      const bool plausible = monthly ? year >= 1900 && year < 2100 : year >= kFirstYear;
      if (!day.ok() || !plausible || short_year) return std::nullopt;
      const std::optional<double> time = TimeOfDay(rest);
      return time ? std::optional(SecondsOf(day) + *time) : std::nullopt;
    };
    Date result;
    result.month_first = result.day_first = read(form.pattern);
    if (form.either_order) {
      std::string swapped(pattern);
      std::swap(swapped[1], swapped[4]);
      result.month_first = read(swapped.c_str());
      result.short_year = pattern.ends_with("%y");
      result.dotted = Contains(pattern, '.');
    }
    return result.day_first || result.month_first ? std::optional(result) : std::nullopt;
  }

  std::size_t last_pattern = 0;
  std::unordered_map<std::string, std::optional<Date>> days;

 private:
  ViewBuffer buffer_;
  std::istream stream_{&buffer_};
};

DateParser::DateParser() : fields_(std::make_unique<Fields>()) {}
DateParser::~DateParser() = default;

// Many times share a day, so a day that is all digits goes through the library only once.
std::optional<Date> DateParser::ParseDate(std::string_view cell) {
  cell = Trim(cell);
  const std::size_t end = std::min(cell.find_first_not_of("0123456789-/."), cell.size());
  const std::optional<double> time = end >= 6 && end < cell.size() && cell.size() <= kMaxCellBytes
                                         ? fields_->TimeOfDay(cell.substr(end))
                                         : std::nullopt;
  if (!time) return ParseWhole(cell);
  const auto [known, first] = fields_->days.try_emplace(std::string(cell.substr(0, end)));
  if (first) known->second = ParseWhole(known->first);
  std::optional<Date> date = known->second;
  if (date && date->day_first) *date->day_first += *time;
  if (date && date->month_first) *date->month_first += *time;
  return date;
}

std::optional<Date> DateParser::ParseWhole(std::string_view cell) {
  if (cell.size() > kMaxCellBytes || std::ranges::count_if(cell, IsDigit) < 2) return std::nullopt;
  if (std::string_view rest = cell;
      IsAsciiLetter(cell.front()) && fields_->Take(rest, "%a") && rest.size() > 1)
    cell = Trim(rest.substr(1));  // A weekday adds nothing.
  if (auto result = fields_->ParseBy(cell, kDayPatterns[fields_->last_pattern])) return result;
  const std::string usual = InUsualForm(cell);
  for (std::size_t k = 0; k < kDayPatterns.size(); ++k) {
    const std::size_t i = (fields_->last_pattern + k) % kDayPatterns.size();
    if (auto result = fields_->ParseBy(usual, kDayPatterns[i])) {
      fields_->last_pattern = i;
      return result;
    }
  }
  return std::nullopt;
}

std::optional<double> DateParser::ParseTime(std::string_view cell) {
  if (cell.size() > kMaxCellBytes) return std::nullopt;
  cell = Trim(cell);
  if (std::string_view rest = cell; const std::optional<double> clock = Fields::TakeClock(rest)) {
    return fields_->Offset(rest) ? clock : std::nullopt;  // A time of day stays the local one.
  }
  const std::string lower = Lowercase(cell);
  std::string_view rest = lower;
  const double sign = RemovePrefix(rest, "-") ? -1 : 1;
  const bool iso = RemovePrefix(rest, "p");
  bool iso_time = false;  // Before its T, the M of ISO 8601 means months, which vary in length.
  std::optional<double> total;
  while (!rest.empty()) {
    iso_time = iso_time || (iso && RemovePrefix(rest, "t"));
    // pandas writes minus one hour as "-1 days +23:00:00".
    const bool plus = total && RemovePrefix(rest, "+");
    if (const std::optional<double> clock = Fields::TakeClock(rest)) {
      if (!rest.empty()) return std::nullopt;
      return total.value_or(0) + (plus ? 1 : sign) * *clock;
    }
    const std::string_view number = rest.substr(0, rest.find_first_not_of("0123456789."));
    rest = Trim(rest.substr(number.size()));
    const std::size_t letters = std::ranges::find_if_not(rest, IsAsciiLetter) - rest.begin();
    const std::string_view unit = rest.substr(0, iso ? 1 : letters);
    rest.remove_prefix(unit.size());
    RemovePrefix(rest, ",");
    rest = Trim(rest);
    const std::optional<double> count = ParseNumber(number);
    const std::optional<double> seconds = SecondsPer(unit, !iso && !total && rest.empty());
    if (!count || !seconds || (iso && !iso_time && unit != "d" && unit != "w")) return std::nullopt;
    total = total.value_or(0) + sign * *count * *seconds;
  }
  return total;
}

bool LooksLikeDate(std::string_view cell) {
  DateParser parser;
  return parser.ParseDate(cell) || parser.ParseTime(cell);
}

}  // namespace poolwise
