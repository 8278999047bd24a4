#include "table/cells.h"

#include <regex.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

constexpr std::string_view kDigits = "0123456789";

bool RemovePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

bool RemoveSpacing(std::string_view& text) {
  return RemovePrefix(text, " ") || RemovePrefix(text, "'") || RemovePrefix(text, "\u00A0") ||
         RemovePrefix(text, "\u202F");
}

std::size_t LeadingDigits(std::string_view text) {
  return std::min(text.find_first_not_of(kDigits), text.size());
}

// Drops the marks between groups of three digits. Nothing if they could be a decimal mark.
std::optional<std::string> WithoutGrouping(std::string_view cell, NumberStyle style) {
  const std::size_t lead = LeadingDigits(cell);
  if (lead == 0 || lead > 3 || cell.front() == '0') return std::string(cell);
  std::string plain(cell.substr(0, lead));
  cell.remove_prefix(lead);
  int marks = 0;
  while (true) {
    if (RemovePrefix(cell, style.decimal == '.' ? "," : ".")) {
      ++marks;
    } else if (!RemoveSpacing(cell)) {
      break;
    }
    if (LeadingDigits(cell) != 3) return std::nullopt;
    plain += cell.substr(0, 3);
    cell.remove_prefix(3);
  }
  if (marks == 1 && cell.empty() && !style.certain) return std::nullopt;
  return plain.append(cell);
}

}  // namespace

std::string_view Trim(std::string_view text) {
  const auto blank = [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

std::optional<double> ParseDressedNumber(std::string_view cell, NumberStyle style) {
  cell = Trim(cell);
  const bool negative = RemovePrefix(cell, "-") || RemovePrefix(cell, "\u2212");
  if (!negative) RemovePrefix(cell, "+");
  const bool percent = cell.ends_with('%');
  if (percent) cell = Trim(cell.substr(0, cell.size() - 1));
  if (LeadingDigits(cell) == 0 && !cell.starts_with(style.decimal)) return std::nullopt;
  std::optional<std::string> plain = WithoutGrouping(cell, style);
  if (!plain) return std::nullopt;
  if (percent) *plain += "e-2";
  double value = 0;
  const char* end = plain->data() + plain->size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      plain->data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, style.decimal));
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return negative ? -value : value;
}

bool IsMissingNumber(std::string_view cell) {
  constexpr std::array<std::string_view, 8> kSpellings = {"na",   "n/a",  "nan",  "-nan",
                                                          "null", "none", "#n/a", "<na>"};
  cell = Trim(cell);
  return IsBlank(cell) || (cell.size() <= 4 && Contains(kSpellings, Lowercase(cell)));
}

bool IsPlainInteger(const std::string& text) {
  const double value = ParseNumber(text).value_or(0);
  return std::abs(value) < 1e15 && std::to_string(std::llround(value)) == text;
}

bool LooksNumeric(std::string_view cell) {
  if (ParseNumber(cell)) return true;
  const std::string_view whole = cell;
  bool digits = false;
  const bool bracketed = cell.starts_with('(') && cell.ends_with(')');  // an accountant's minus
  if (bracketed) cell = cell.substr(1, cell.size() - 2);
  if (!RemovePrefix(cell, "-")) RemovePrefix(cell, "+");
  if (const std::string word = Lowercase(cell); word == "inf" || word == "infinity") return true;
  if (ParseNumber(cell, {.decimal = ','})) return true;
  while (!cell.empty()) {
    const std::size_t run = LeadingDigits(cell);
    digits = digits || run > 0;
    cell.remove_prefix(run);
    const auto skip = [&](std::string_view mark) { return RemovePrefix(cell, mark); };
    if (run == 0 && !RemoveSpacing(cell) &&
        !std::ranges::any_of(std::array{".", ",", "%", "$", "\u20AC", "\u00A3"}, skip)) {
      return false;
    }
  }
  return digits && !LooksLikeDate(whole);
}

bool LooksLikeDate(std::string_view cell) {
  static const regex_t pattern = [] {
    const std::string month = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?";
    const std::string date = fmt::format(
        "(19|20)[0-9]{{2}}-(0[1-9]|1[0-2])|"
        "[0-9]{{4}}[-/.][0-9]{{1,2}}[-/.][0-9]{{1,2}}|[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]"
        "([0-9]{{2}}|[0-9]{{4}})|[0-9]{{1,2}}[-. ]+{0}[-, ]+[0-9]{{2,4}}|{0} [0-9]{{1,2}},? "
        "[0-9]{{4}}",
        month);
    regex_t compiled;
    regcomp(&compiled, fmt::format("^(({})([t, ].*)?|[0-9]{{1,2}}:[0-9]{{2}}.*)$", date).c_str(),
            REG_EXTENDED | REG_ICASE | REG_NOSUB);
    return compiled;
  }();
  constexpr std::size_t kMaxLength = 64;
  return cell.size() <= kMaxLength && cell.find_first_of(kDigits) != std::string_view::npos &&
         regexec(&pattern, std::string(cell).c_str(), 0, nullptr, 0) == 0;
}

void SortNaturally(std::vector<std::string>& names) {
  const auto numbers = Map(names, [](const std::string& name) { return ParseNumber(name); });
  names =
      Gather(names, OrderBy(names.size(), [&](std::size_t i) {
               return std::tuple(!numbers[i], numbers[i].value_or(0), std::string_view(names[i]));
             }));
}

}  // namespace poolwise
