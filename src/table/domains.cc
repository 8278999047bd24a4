#include "table/domains.h"

#include <cmath>
#include <regex>

#include "base/fail.h"
#include "poolwise/types.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/dates.h"
#include "table/labels.h"
#include "table/spellings.h"

namespace poolwise {
namespace {

constexpr unsigned kDaysPerWeek = 7;
constexpr unsigned kMonthsPerQuarter = 3;

std::string NameOfPeriod(double seconds, Period period) {
  const CalendarDay at(seconds);
  switch (period) {
    case Period::kDay:
      return FormatDate(seconds - at.seconds_of_day);
    case Period::kWeek: {
      // A week belongs to the year that has its Thursday.
      const double thursday = seconds + (4.0 - at.weekday) * kSecondsPerDay;
      const int year = CalendarDay(thursday).year;
      const double days = (thursday - DateOfNumber(year).value_or(thursday)) / kSecondsPerDay;
      return fmt::format("{:04}-W{:02}", year, static_cast<unsigned>(days) / kDaysPerWeek + 1);
    }
    case Period::kMonth:
      return fmt::format("{:04}-{:02}", at.year, at.month);
    case Period::kQuarter:
      return fmt::format("{:04}-Q{}", at.year, (at.month - 1) / kMonthsPerQuarter + 1);
    case Period::kYear:
      break;
  }
  return fmt::format("{:04}", at.year);
}

// Returns a moment in the year, week or quarter that a name stands for.
std::optional<double> MomentOfPeriod(const std::string& name) {
  // A longer number, or one outside these years, is more likely the number of a site or a device.
  static const std::regex digits(R"((19|20)\d\d(\d\d){0,2})");
  static const std::regex year_first(R"((\d{4})[-/ ]?([QW]) ?(\d\d?))", std::regex::icase);
  static const std::regex year_last(R"(([QW]) ?(\d\d?)[-/ ](\d{4}))", std::regex::icase);
  constexpr std::size_t kMaxLetters = 10;
  if (name.size() > kMaxLetters) return std::nullopt;
  if (std::regex_match(name, digits)) return DateOfNumber(std::stod(name));
  const std::string usual = std::regex_replace(name, year_last, "$3$1$2");
  std::smatch parts;
  if (!std::regex_match(usual, parts, year_first)) return std::nullopt;
  constexpr double kDaysPerQuarter = 91.5;
  const double days = parts[2] == "Q" || parts[2] == "q" ? kDaysPerQuarter : kDaysPerWeek;
  const std::optional<double> year = DateOfNumber(std::stod(parts[1]));
  if (!year) return std::nullopt;
  return *year + (std::stod(parts[3]) - 1) * days * kSecondsPerDay;
}

std::optional<Date> DateOfName(const std::string& name, DateParser& parser) {
  if (const std::optional<double> moment = MomentOfPeriod(name)) return Date{moment, moment};
  if (ParseNumber(name)) return std::nullopt;
  // pandas names a week by its first day, a slash and its last.
  constexpr std::size_t kDayLetters = 10;
  const bool span = name.size() == 2 * kDayLetters + 1 && name[kDayLetters] == '/';
  return parser.ParseDate(span ? name.substr(0, kDayLetters) : name);
}

}  // namespace

Column Periods(const Column& dates, Period period) {
  const Column seconds = dates.As(ColumnType::kDate);
  if (dates.has_value() && !seconds.has_value()) {
    Fail<DataError>("column {} holds no dates, so it cannot be grouped by {}.",
                    Quoted(dates.name()), NameOf(period));
  }
  ColumnBuilder names(dates.name(), ColumnType::kCategory);
  std::map<double, std::string> by_day;
  for (std::size_t row = 0; row < seconds.size(); ++row) {
    if (seconds.missing(row)) {
      names.AddMissing();
      continue;
    }
    std::string& name = by_day[std::floor(seconds.number(row) / kSecondsPerDay)];
    if (name.empty()) name = NameOfPeriod(seconds.number(row), period);
    names.AddLevel(name);
  }
  return names.Finish().WithFormat({.declared = true});
}

DomainColumn::DomainColumn(const std::string& spelling) : name(spelling) {
  const std::size_t colon = spelling.rfind(':');
  const std::size_t found = IndexOf(kNames<Period>, spelling.substr(colon + 1));
  if (colon == std::string::npos || found == kEnumeratorCount<Period>) return;
  name.resize(colon);
  period = static_cast<Period>(found);
}

Column DomainColumn::Domains(const Column& cells) const {
  return period ? Periods(cells, *period) : TidyLabels(cells).WithFormat({});
}

std::optional<Indices> OrderByDate(std::span<const std::string> names) {
  DateParser parser;
  std::vector<Date> dates;
  for (const std::string& name : names) {
    const std::optional<Date> date = DateOfName(name, parser);
    if (!date) return std::nullopt;
    dates.push_back(*date);
  }
  std::optional<Indices> found;
  for (const DateOrder reading : {DateOrder::kDayFirst, DateOrder::kMonthFirst}) {
    if (!std::ranges::all_of(dates,
                             [&](const Date& one) { return one.Under(reading).has_value(); }))
      continue;
    Indices order = OrderBy(dates.size(), [&](std::size_t i) { return *dates[i].Under(reading); });
    if (found && order != *found) return std::nullopt;
    found = std::move(order);
  }
  return found;
}

std::optional<Indices> OrderOfDomains(std::span<const std::string> names,
                                      const std::vector<std::string>& given) {
  if (given.empty()) return OrderByDate(names);
  std::vector<std::string> natural(names.begin(), names.end());
  SortNaturally(natural);
  Dictionary places(given);
  for (const std::string& name : natural) places.Add(name);
  return OrderBy(names.size(), [&](std::size_t i) { return places.Find(names[i]); });
}

void CheckOrder(const std::vector<std::string>& given, const std::vector<std::string>& names) {
  const Dictionary known(names);
  Dictionary seen;
  for (const std::string& name : given) {
    if (known.Find(name) == Column::kMissing) {
      Fail<OptionError>("the order names {}, but the domains are {}", Quoted(name),
                        QuotedList(names));
    }
    if (seen.Find(name) != Column::kMissing)
      Fail<OptionError>("the order names {} twice", Quoted(name));
    seen.Add(name);
  }
}

}  // namespace poolwise
