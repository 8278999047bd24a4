// Numbers as people write them, such as $5,750.81, 1 234,5, 575 kg, (203.54) and 12%.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poolwise {

// An amount has a value under each decimal mark that can explain its cell. 1,234 has two.
struct Amount {
  std::optional<double> Under(char decimal) const { return decimal == ',' ? comma : point; }
  bool ambiguous() const { return point && comma && *point != *comma; }

  std::optional<double> point;
  std::optional<double> comma;
  bool has_point = false;
  bool has_comma = false;
  bool percent = false;
  bool bound = false;     // The cell gives a limit, as <0.5 does.
  std::string_view unit;  // It is a view of the cell, without the s of a plural.
  bool attached = false;  // The unit's letters touch the digits, as they do in the code 7K.
};

// Returns nothing unless the cell is a finite amount.
std::optional<Amount> ParseAmount(std::string_view cell);

// Case does not count, except in the prefixes m for milli and M for mega.
bool SameUnit(std::string_view a, std::string_view b);

// Returns the value of an amount that has no unit.
std::optional<double> ParseNumber(std::string_view cell, char decimal = '.');

// Returns whether the cell is meant as a number, even an unusable one such as "inf".
bool LooksNumeric(std::string_view cell);
// The texts 7 and -1 are plain integers, but 007 and +1 are not.
bool IsPlainInteger(const std::string& text);

// Puts numbers first, by value, and then the other names by their bytes.
void SortNaturally(std::vector<std::string>& names);

}  // namespace poolwise
