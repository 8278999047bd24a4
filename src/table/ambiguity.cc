#include "table/ambiguity.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

namespace poolwise {

std::optional<char> ChooseDecimalMark(std::span<const Amount> amounts, const CellFormat& known,
                                      const Origin& origin) {
  if (origin.given_decimal != 0) return origin.given_decimal;
  std::ptrdiff_t lead = 0;  // This is the lead of points over commas.
  for (const Amount& amount : amounts) lead += (amount.point ? 1 : 0) - (amount.comma ? 1 : 0);
  const auto doubt = std::ranges::find_if(amounts, &Amount::ambiguous);
  if (lead != 0 || doubt == amounts.end()) return lead < 0 ? ',' : '.';

  const char mark = doubt->has_point ? '.' : ',';
  const char other = doubt->has_point ? ',' : '.';
  if (origin.shown_decimal != 0) return origin.shown_decimal;
  if (known.decimal == mark) return mark;
  if (known.thousands == mark) return other;
  // The numbers with no mark are either the whole ones among fractions, or those below a
  // thousand.
  std::vector<double> bare = {0};
  std::vector<double> marked;
  for (const Amount& one : amounts)
    (one.has_point || one.has_comma ? marked : bare)
        .push_back(std::abs(one.Under(mark).value_or(0)));
  constexpr std::size_t kMany = 5;
  const double most = std::ranges::max(bare);
  if (most >= 1000) return mark;
  if (marked.size() >= kMany && most >= 100 &&
      (most > std::ranges::max(marked) || (mark != origin.usual_decimal && bare.size() > kMany)))
    return other;
  // Where points are usual, a comma needs less evidence.
  if (mark == ',' && most > 0 && marked.size() >= kMany && origin.usual_decimal == '.')
    return other;
  if (mark == origin.usual_decimal) return mark;
  if (known.decimal == other) return other;
  if (known.unit == "$" || known.unit == "\u00A3") return '.';
  return std::nullopt;
}

// Read with its day first, a column such as 23/10/22 has a few days in each of many years.
bool MayHaveYearFirst(std::span<const Date> dates) {
  constexpr std::size_t kManyYears = 12;
  std::set<unsigned> days;
  std::set<int> years;
  for (const Date& date : dates) {
    if (!date.short_year || !date.day_first) return false;
    days.insert(CalendarDay(*date.day_first).day);
    years.insert(CalendarDay(*date.day_first).year);
  }
  return years.size() > kManyYears && 2 * days.size() < years.size() && *days.rbegin() > 1 &&
         *years.begin() > 2000 && *years.rbegin() <= 2031;
}

std::optional<DateOrder> ChooseDateOrder(std::span<const Date> dates) {
  for (const Date& date : dates) {
    if (date.ShownOrder() != DateOrder::kUnknown) return date.ShownOrder();
  }
  const auto doubt = std::ranges::find_if(dates, &Date::ambiguous);
  if (doubt == dates.end()) return DateOrder::kUnknown;
  if (doubt->dotted) return DateOrder::kDayFirst;
  // Months are often dated by their first day. The other reading would be a few days of January
  // in each of several years.
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst}) {
    const auto day = [&](const Date& date) { return CalendarDay(*date.Under(order)); };
    const auto known = [](const Date& date) { return !std::isnan(*date.day_first); };
    const auto first = [&](const Date& date) { return !known(date) || day(date).day == 1; };
    const auto later = [&](const Date& date) {
      return known(date) && day(date).year != day(*doubt).year;
    };
    if (std::ranges::all_of(dates, first) && std::ranges::any_of(dates, later)) return order;
  }
  return std::nullopt;
}

}  // namespace poolwise
