// What the text of one cell means.
#pragma once

#include <fast_float/fast_float.h>

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace poolwise {

struct NumberStyle {
  char decimal = '.';
  // The user named the decimal mark, so "1,234" and "1.234" have one meaning each.
  bool certain = false;
};

std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);

// Reads +1, 12%, 1,234.5 and 1 234,5.
std::optional<double> ParseDressedNumber(std::string_view cell, NumberStyle style);

// A finite number, or nothing.
inline std::optional<double> ParseNumber(std::string_view cell, NumberStyle style = {}) {
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      cell.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, style.decimal));
  if (error == std::errc() && stop == end && std::isfinite(value)) return value;
  return ParseDressedNumber(cell, style);
}

// Missing in a column of any type: nothing, or "?".
inline bool IsBlank(std::string_view cell) { return cell.empty() || cell == "?"; }
// Missing in a number column: those, and NA, NaN, null and the like.
bool IsMissingNumber(std::string_view cell);
// Meant as a number, though perhaps not a usable one: "1,5", "$3", "inf".
bool LooksNumeric(std::string_view cell);
// As 7 and -1 are, and 007 and +1 are not.
bool IsPlainInteger(const std::string& text);
bool LooksLikeDate(std::string_view cell);

// Numbers first and by value, then the rest by their bytes.
void SortNaturally(std::vector<std::string>& names);

}  // namespace poolwise
