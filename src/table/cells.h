// The simplest questions about the text of one cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolwise {

constexpr bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }
constexpr bool IsAsciiLetter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

// Removes blanks, including those that do not break, from both ends.
std::string_view Trim(std::string_view text);
std::string Lowercase(std::string_view text);
// These two return whether the text had the affix.
bool RemovePrefix(std::string_view& text, std::string_view prefix);
bool RemoveSuffix(std::string_view& text, std::string_view suffix);
std::size_t LeadingDigits(std::string_view text);

// An empty cell or "?" is missing in a column of any type.
inline bool IsBlank(std::string_view cell) { return cell.empty() || cell == "?"; }
// Returns whether the cell is NA, NULL, None or the like, exactly as some program writes it.
bool IsNa(std::string_view cell);
// Among numbers and dates, those words are missing in any case, and so are a dash and a
// spreadsheet's errors.
bool IsMissingNumber(std::string_view cell);

// Reads true and false, in the cases in which programs write them.
std::optional<bool> ParseBoolean(std::string_view cell);

}  // namespace poolwise
