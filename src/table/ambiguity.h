// Settles what one cell leaves open by looking at its whole column. docs/tables.md has the rules.
#pragma once

#include <optional>
#include <span>

#include "table/amounts.h"
#include "table/conversion.h"
#include "table/dates.h"

namespace poolwise {

// These two return nothing if some cell stays ambiguous.
std::optional<char> ChooseDecimalMark(std::span<const Amount> amounts, const CellFormat& known,
                                      const Origin& origin);
// The order is unknown if no cell needs one.
std::optional<DateOrder> ChooseDateOrder(std::span<const Date> dates);

// Returns whether dates with short years look as if they start with the year.
bool MayHaveYearFirst(std::span<const Date> dates);

}  // namespace poolwise
