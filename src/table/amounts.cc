#include "table/amounts.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include "base/sequence.h"
#include "table/cells.h"
#include "table/unicode.h"

namespace poolwise {
namespace {

std::optional<double> ParsePlain(std::string_view text, char decimal) {
  double value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  if (error == std::errc() && stop == end && std::isfinite(value)) return value;
  return std::nullopt;
}

// Removes a blank or an apostrophe, which can only stand between groups of digits.
bool RemoveSpacing(std::string_view& text) {
  return RemovePrefix(text, " ") || RemovePrefix(text, "'") || RemovePrefix(text, "\u00A0") ||
         RemovePrefix(text, "\u202F") || RemovePrefix(text, "\u2019");
}

// Returns whether the sign was a minus.
bool RemoveSign(std::string_view& text) {
  if (RemovePrefix(text, "-") || RemovePrefix(text, "\u2212")) return true;
  RemovePrefix(text, "+");
  return false;
}

// A currency before a number is a sign, perhaps with letters as in R$, or a code such as USD.
std::string_view TakeCurrency(std::string_view& text) {
  constexpr std::size_t kCodeLetters = 3;
  const auto capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  const std::size_t letters = std::ranges::find_if_not(text, capital) - text.begin();
  const std::string_view rest = text.substr(letters);
  const std::size_t sign = CurrencySignBytes(rest);
  const bool code =
      letters == kCodeLetters &&
      (Trim(rest).data() != rest.data() ||
       Contains(std::array{"USD", "EUR", "GBP", "CHF", "JPY", "INR"}, text.substr(0, letters)));
  if (letters > kCodeLetters || (sign == 0 && !code)) return {};
  const std::string_view currency = text.substr(0, letters + sign);
  text = Trim(text.substr(currency.size()));
  return currency;
}

// Takes the digits with their marks and any exponent.
std::string_view TakeDigits(std::string_view& text) {
  const std::string_view whole = text;
  while (true) {
    text.remove_prefix(LeadingDigits(text));
    if (RemovePrefix(text, ".") || RemovePrefix(text, ",")) continue;
    std::string_view ahead = text;
    if (RemovePrefix(ahead, "e") || RemovePrefix(ahead, "E")) {
      if (!RemovePrefix(ahead, "-")) RemovePrefix(ahead, "+");
    } else {
      RemoveSpacing(ahead);
    }
    if (LeadingDigits(ahead) == 0) return whole.substr(0, whole.size() - text.size());
    text = ahead;
  }
}

// Groups have three digits. In India all but the last have two.
std::optional<double> ParseGrouped(std::string_view digits, char decimal, const char* exponent) {
  const std::size_t lead = LeadingDigits(digits);
  std::string plain(digits.substr(0, lead));
  const bool may_group = lead > 0 && lead <= 3 && digits.front() != '0';
  digits.remove_prefix(lead);
  std::size_t group = 3;
  while (may_group && (RemovePrefix(digits, decimal == '.' ? "," : ".") || RemoveSpacing(digits))) {
    const bool indian = decimal == '.' && lead <= 2 && (plain.size() == lead || group == 2);
    group = LeadingDigits(digits);
    if (group != 3 && (group != 2 || !indian)) return std::nullopt;
    plain += digits.substr(0, group);
    digits.remove_prefix(group);
  }
  if (group != 3) return std::nullopt;
  return ParsePlain(plain.append(digits).append(exponent), decimal);
}

bool IsUnit(std::string_view text) {
  constexpr std::size_t kMaxBytes = 12;
  const auto allowed = [](char letter) {
    return IsAsciiLetter(letter) || !IsAscii(letter) || Contains(std::string_view("$/."), letter);
  };
  if (text.ends_with("m2") || text.ends_with("m3")) text.remove_suffix(1);
  return text.size() <= kMaxBytes && !text.starts_with('/') && !text.starts_with('.') &&
         std::ranges::all_of(text, allowed);
}

}  // namespace

std::optional<Amount> ParseAmount(std::string_view cell) {
  Amount amount;
  cell = Trim(cell);
  // A laboratory gives its limit for a value that it could not measure.
  amount.bound = RemovePrefix(cell, "<") || RemovePrefix(cell, ">");
  cell = Trim(cell);
  bool negative = RemoveSign(cell);
  amount.unit = TakeCurrency(cell);
  // Accountants put a negative amount in brackets, or end it with its sign.
  if (!negative && cell.starts_with('(') && RemoveSuffix(cell, ")")) {
    negative = RemovePrefix(cell, "(");
    if (amount.unit.empty()) amount.unit = TakeCurrency(cell);
  } else if (!negative) {
    negative = (!amount.unit.empty() && RemoveSign(cell)) || RemoveSuffix(cell, "-");
  }
  if (cell.empty() || !(IsDigit(cell.front()) || cell.front() == '.' || cell.front() == ','))
    return std::nullopt;
  const std::string_view digits = TakeDigits(cell);
  const bool percent = amount.percent = RemoveSuffix(cell, "%");
  const char* exponent = percent ? "e-2" : "";
  if (const std::size_t size = IndexOf(std::array{"k", "m", "b"}, Lowercase(cell));
      size < 3 && !amount.unit.empty()) {
    exponent = std::array{"e3", "e6", "e9"}.at(size);  // This is money, as in $1.5M.
    cell = {};
  }
  const bool spaced = RemoveSpacing(cell);
  if (cell = Trim(cell); !cell.empty()) {
    if (percent || !amount.unit.empty() || !IsUnit(cell)) return std::nullopt;
    amount.attached = !spaced && IsAsciiLetter(cell.front());
    if (cell.size() > 2) RemoveSuffix(cell, "s");
    amount.unit = cell;
  }
  amount.has_point = Contains(digits, '.');
  amount.has_comma = Contains(digits, ',');
  amount.point = ParseGrouped(digits, '.', exponent);
  amount.comma =
      amount.has_point || amount.has_comma ? ParseGrouped(digits, ',', exponent) : amount.point;
  if (!amount.point && !amount.comma) return std::nullopt;
  if (negative && amount.point) amount.point = -*amount.point;
  if (negative && amount.comma) amount.comma = -*amount.comma;
  return amount;
}

bool SameUnit(std::string_view a, std::string_view b) {
  const bool prefixed = a.size() > 1 && a.size() <= 3 && (a[0] == 'm' || a[0] == 'M') &&
                        a.substr(1) == b.substr(std::min<std::size_t>(1, b.size()));
  return prefixed ? a == b : Lowercase(a) == Lowercase(b);
}

std::optional<double> ParseNumber(std::string_view cell, char decimal) {
  if (const std::optional<double> value = ParsePlain(cell, decimal)) return value;
  const std::optional<Amount> amount = ParseAmount(cell);
  return amount && amount->unit.empty() && !amount->bound ? amount->Under(decimal) : std::nullopt;
}

bool LooksNumeric(std::string_view cell) {
  if (const std::optional<Amount> amount = ParseAmount(cell)) return !amount->attached;
  RemoveSign(cell);
  const std::string word = Lowercase(cell.substr(0, 9));
  return word == "inf" || word == "infinity";
}

bool IsPlainInteger(const std::string& text) {
  std::string_view digits = text;
  RemovePrefix(digits, "-");
  return text == "0" ||
         (!digits.empty() && LeadingDigits(digits) == digits.size() && digits.front() != '0');
}

void SortNaturally(std::vector<std::string>& names) {
  const auto numbers = Map(names, [](const std::string& name) { return ParseNumber(name); });
  names =
      Gather(names, OrderBy(names.size(), [&](std::size_t i) {
               return std::tuple(!numbers[i], numbers[i].value_or(0), std::string_view(names[i]));
             }));
}

}  // namespace poolwise
