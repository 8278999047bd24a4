// One value is often saved in several ways: 1, 1.0 and True, with padding, or without its zeros.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "poolwise/table.h"

namespace poolwise {

// Returns the one spelling of a cell's value, which is empty for a missing cell. It has no padding
// and no zeros at the end of a fraction, true and false are 1 and 0, and accents are composed.
std::string UsualSpelling(std::string_view cell, const CellFormat& format = {});
// Returns that spelling without leading zeros, which spreadsheets and pandas lose.
std::string LoosestSpelling(std::string_view cell);

// Gives each level that occurs the spelling that `respell` returns, and joins those that then
// agree. An empty one is missing.
Column Respelled(const Column& column,
                 const std::function<std::string(const std::string&)>& respell);

// Gives a column of levels the usual spellings under `format`.
Column MergeSpellings(const Column& column, const CellFormat& format);
// Returns the column's format, set to merge all the spellings that the column does not tell apart.
CellFormat MergingFormat(const Column& column);

// Makes the cells missing that have the value of one of `spellings`.
Column WithoutValues(const Column& column, std::span<const std::string> spellings);

// Returns labels, groups or domains as a category in which each value has one spelling, the
// shortest that the column has for it. Among numbers, NA is missing. 007 and 7 stay apart.
Column TidyLabels(const Column& labels);
// Spells each label as `known` spells its value, if it has that value.
Column MatchLabels(const Column& labels, std::span<const std::string> known);

}  // namespace poolwise
