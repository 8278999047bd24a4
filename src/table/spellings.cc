#include "table/spellings.h"

#include <algorithm>
#include <map>

#include "base/context.h"
#include "base/fail.h"
#include "poolwise/types.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/column_stats.h"
#include "table/dates.h"
#include "table/unicode.h"

namespace poolwise {
namespace {

// Respells a cell such as -007.50, and returns nothing for a cell of any other form.
std::optional<std::string> DecimalSpelling(std::string_view cell, bool drop_leading_zeros) {
  std::string sign = RemovePrefix(cell, "-") ? "-" : RemovePrefix(cell, "+") ? "+" : "";
  std::string_view whole = cell.substr(0, LeadingDigits(cell));
  std::string_view fraction = cell.substr(whole.size());
  if (whole.empty() ||
      (!fraction.empty() && 1 + LeadingDigits(fraction.substr(1)) < fraction.size()))
    return std::nullopt;
  if (!fraction.empty() && fraction.front() != '.' && fraction != ",0") return std::nullopt;
  // As codes, 250.1 and 250.10 may differ as 7 and 007 may, but 250.0 is always 250.
  if (drop_leading_zeros || fraction.find_first_not_of(".,0") == std::string_view::npos)
    fraction = fraction.substr(0, fraction.find_last_not_of(".,0") + 1);
  while (drop_leading_zeros && whole.size() > 1 && whole.front() == '0') whole.remove_prefix(1);
  if (drop_leading_zeros && sign == "+") sign.clear();
  return sign.append(whole).append(fraction);
}

// Most levels are plain words, and this spares them a copy.
bool IsSurelyUsual(std::string_view level) {
  return level.size() > 4 && IsAsciiLetter(level.front()) && level.back() > ' ' &&
         !ParseBoolean(level) && std::ranges::all_of(level, IsAscii);
}

// Beside such labels, NA can only mean that there is none.
bool IsValue(const std::string& level) { return ParseBoolean(Trim(level)) || ParseNumber(level); }

std::vector<std::string> UsedLevels(const Column& column) {
  return Gather(column.levels(), UsedCodes(column));
}

}  // namespace

std::string UsualSpelling(std::string_view cell, const CellFormat& format) {
  cell = Trim(cell);
  if (IsBlank(cell) || (format.na_is_missing && IsNa(cell))) return "";
  if (const std::optional<bool> truth = ParseBoolean(cell)) return *truth ? "1" : "0";
  if (auto number = DecimalSpelling(cell, format.drop_leading_zeros)) return std::move(*number);
  RemoveSuffix(cell, " 00:00:00");
  return Composed(cell);
}

std::string LoosestSpelling(std::string_view cell) {
  return UsualSpelling(cell, {.drop_leading_zeros = true});
}

Column Respelled(const Column& column,
                 const std::function<std::string(const std::string&)>& respell) {
  const Column compact = Compacted(column);
  Dictionary levels;
  std::vector<std::int32_t> places(compact.levels().size() + 1, Column::kMissing);
  for (const std::size_t code : UsedCodes(compact)) {
    if (const std::string level = respell(compact.levels()[code]); !level.empty())
      places[code + 1] = levels.Add(level);
  }
  std::vector<std::int32_t> codes(column.size());
  for (std::size_t row = 0; row < codes.size(); ++row) codes[row] = places[compact.code(row) + 1];
  return Column::Categories(column.name(), std::move(codes), std::move(levels).Release())
      .Retyped(column.type());
}

Column MergeSpellings(const Column& column, const CellFormat& format) {
  Column compact = Compacted(column);
  const auto usual = [&](const std::string& level) {
    return IsSurelyUsual(level) || UsualSpelling(level, format) == level;
  };
  if (std::ranges::all_of(compact.levels(), usual)) return compact;
  return Respelled(compact, [&](const std::string& level) { return UsualSpelling(level, format); });
}

CellFormat MergingFormat(const Column& column) {
  CellFormat format = column.format();
  format.merge_spellings = true;
  Dictionary usual;
  Dictionary loosest;
  std::size_t ways_to_be_missing = CountMissing(column) > 0 ? 1 : 0;
  for (const std::size_t code : UsedCodes(column)) {
    const std::string& level = column.levels()[code];
    if (IsSurelyUsual(level)) continue;
    ways_to_be_missing += IsNa(Trim(level)) ? 1 : 0;
    usual.Add(UsualSpelling(level));
    loosest.Add(LoosestSpelling(level));
  }
  format.drop_leading_zeros = usual.levels().size() == loosest.levels().size();
  format.na_is_missing = ways_to_be_missing <= 1;
  return format;
}

Column WithoutValues(const Column& column, std::span<const std::string> spellings) {
  if (spellings.empty() || column.type() == ColumnType::kVector) return column;
  if (!column.holds_numbers()) {
    const auto absent = Map(spellings, [](const std::string& one) { return UsualSpelling(one); });
    const auto is_absent = [&](const std::string& level) {
      return Contains(absent, UsualSpelling(level));
    };
    const Column compact = Compacted(column);
    if (std::ranges::none_of(compact.levels(), is_absent)) return column;
    return Respelled(compact,
                     [&](const std::string& level) { return is_absent(level) ? "" : level; })
        .WithFormat(column.format());
  }
  std::vector<double> absent;
  for (const std::string& spelling : spellings) {
    std::optional<double> value = ParseNumber(spelling);
    if (!value) value = ParseNumber(spelling, ',');
    if (column.type() == ColumnType::kDate)
      value = DateParser().ParseDate(spelling).value_or(Date()).day_first;
    // A frame of 32-bit floats holds the nearest one.
    if (value) absent.insert(absent.end(), {*value, static_cast<float>(*value)});
  }
  return WithoutNumbers(column, absent);
}

Column TidyLabels(const Column& labels) {
  Column column = labels.As(ColumnType::kCategory);
  const std::vector<std::string> levels = UsedLevels(column);
  const bool numbers = std::ranges::all_of(
      levels, [&](const auto& level) { return IsValue(level) || IsNa(Trim(level)); });
  const CellFormat format{.na_is_missing = numbers && std::ranges::any_of(levels, IsValue)};
  Dictionary values;
  std::vector<std::string> shortest;
  const auto length = [](const std::string& level) { return std::pair(level.size(), level); };
  for (const std::string& level : levels) {
    const std::string value = UsualSpelling(level, format);
    const auto place = static_cast<std::size_t>(values.Add(value));
    if (place == shortest.size()) shortest.push_back(value.empty() ? "" : level);
    if (length(level) < length(shortest[place])) shortest[place] = level;
  }
  if (shortest == levels) return column;
  return Respelled(column, [&](const std::string& level) {
    return shortest[values.Find(UsualSpelling(level, format))];
  });
}

Column MatchLabels(const Column& labels, std::span<const std::string> known) {
  Column column = TidyLabels(labels);
  const std::vector<std::string> levels = UsedLevels(column);
  const Dictionary exact({known.begin(), known.end()});
  const auto is_known = [&](const std::string& level) {
    return exact.Find(level) != Column::kMissing;
  };
  if (known.empty() || std::ranges::all_of(levels, is_known)) return column;
  std::map<std::string, std::vector<std::string>> theirs;
  std::map<std::string, std::size_t> ours;
  for (const std::string& name : known) theirs[LoosestSpelling(name)].push_back(name);
  for (const std::string& level : levels) ++ours[LoosestSpelling(level)];
  return Respelled(column, [&](const std::string& level) {
    if (is_known(level)) return level;
    if (IsNa(level) && std::ranges::all_of(known, IsValue)) return std::string();
    const std::string value = LoosestSpelling(level);
    const std::vector<std::string>& alike = theirs[value];
    for (const std::string& name : alike) {
      if (UsualSpelling(name) == UsualSpelling(level)) return name;
    }
    // Where either side has both 007 and 7, the zeros matter.
    return alike.size() == 1 && ours[value] == 1 ? alike.front() : level;
  });
}

Column KnownLabels(const Column& labels, std::span<const std::string> classes,
                   const Runtime& runtime) {
  Column column = MatchLabels(labels, classes);
  if (classes.empty()) return column;
  const Context context(runtime);
  std::vector<std::string> levels = UsedLevels(column);
  SortNaturally(levels);
  const auto is_known = [&](const std::string& level) { return Contains(classes, level); };
  if (!levels.empty() && std::ranges::none_of(levels, is_known)) {
    context.Notice(
        fmt::format("none of the labels is a known class: they are {}, and the classes "
                    "are {}",
                    QuotedList(levels), QuotedList(classes)));
    return column;
  }
  for (const std::string& level : levels) {
    const auto twin = std::ranges::find(classes, Lowercase(level), Lowercase);
    if (is_known(level) || twin == classes.end() || Contains(levels, *twin)) continue;
    context.Notice(fmt::format("the label {} is not the known class {}, since their case differs",
                               Quoted(level), Quoted(*twin)));
  }
  return column;
}

}  // namespace poolwise
