// These functions work out what the text of one cell means.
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

// Returns the cell's value, or nothing if it is not a finite number.
inline std::optional<double> ParseNumber(std::string_view cell, NumberStyle style = {}) {
  double value = 0;
  const char* end = cell.data() + cell.size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      cell.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, style.decimal));
  if (error == std::errc() && stop == end && std::isfinite(value)) return value;
  return ParseDressedNumber(cell, style);
}

// An empty cell or "?" is missing in a column of any type.
inline bool IsBlank(std::string_view cell) { return cell.empty() || cell == "?"; }
// In a number column, NA, NaN, null and the like are missing too.
bool IsMissingNumber(std::string_view cell);
// Returns whether the cell is meant as a number, even an unusable one such as "1,5", "$3" or "inf".
bool LooksNumeric(std::string_view cell);
// The texts 7 and -1 are plain integers, but 007 and +1 are not.
bool IsPlainInteger(const std::string& text);
bool LooksLikeDate(std::string_view cell);

// Puts numbers first, by value, and then the other names by their bytes.
void SortNaturally(std::vector<std::string>& names);

}  // namespace poolwise
