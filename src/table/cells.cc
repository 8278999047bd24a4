#include "table/cells.h"

#include <algorithm>
#include <array>

#include "base/sequence.h"

namespace poolwise {

std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00A0";
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  do {
    while (!text.empty() && blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  } while (RemovePrefix(text, kNoBreakSpace) || RemoveSuffix(text, kNoBreakSpace));
  return text;
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

bool RemovePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool RemoveSuffix(std::string_view& text, std::string_view suffix) {
  const bool found = text.ends_with(suffix);
  if (found) text.remove_suffix(suffix.size());
  return found;
}

std::size_t LeadingDigits(std::string_view text) {
  return std::ranges::find_if_not(text, IsDigit) - text.begin();
}

bool IsNa(std::string_view cell) {
  constexpr std::array<std::string_view, 12> kSpellings = {
      "NA", "N/A", "n/a", "NaN", "nan", "NaT", "NULL", "null", "None", "#N/A", "<NA>", "\\N"};
  return cell.size() <= 4 && Contains(kSpellings, cell);
}

bool IsMissingNumber(std::string_view cell) {
  constexpr std::array<std::string_view, 14> kSpellings = {"na",   "n/a",  "nan",    "-nan",  "nat",
                                                           "null", "none", "#n/a",   "<na>",  "\\n",
                                                           "-",    ".",    "\u2013", "\u2014"};
  cell = Trim(cell);
  constexpr std::array<std::string_view, 5> kErrors = {"#DIV/0!", "#VALUE!", "#NUM!", "#REF!",
                                                       "#NULL!"};
  if (cell.starts_with('#') && Contains(kErrors, cell)) return true;
  return IsBlank(cell) || (cell.size() <= 4 && Contains(kSpellings, Lowercase(cell)));
}

std::optional<bool> ParseBoolean(std::string_view cell) {
  if (cell == "true" || cell == "True" || cell == "TRUE") return true;
  if (cell == "false" || cell == "False" || cell == "FALSE") return false;
  return std::nullopt;
}

}  // namespace poolwise
