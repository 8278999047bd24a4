// Reads a column as a given type. Every cell of a file or a frame that is not already a plain
// number or a usual level gets its meaning here.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "poolwise/table.h"

namespace poolwise {

// An origin has what is known about a column from outside its cells.
struct Origin {
  // Names the place of a cell for a message.
  std::string Place(const Column& column, std::size_t row) const;

  char given_decimal = 0;  // The user named this decimal mark.
  char shown_decimal = 0;  // The file's other cells show this one.
  // This one is assumed if nothing else settles it. It is zero for a file with semicolons.
  char usual_decimal = '.';
  bool may_retype = false;  // The type is a guess, which a message may offer to change.
  std::span<const std::string> missing;
  // Names a row, as in "data.csv, line 7". Without it, rows are counted from 1.
  std::function<std::string(std::size_t)> row_name;
};

// Returns whether `Convert` would surely return the column as it is.
inline bool NeedsNoReading(const Column& column, ColumnType type, const CellFormat& format) {
  return column.type() == type && !format.merge_spellings && type != ColumnType::kVector &&
         format.unit != "%" && !column.format().unreadable;
}

// Cells that could mean two things are read as the column's other cells show, or else as `known`
// says. If it reads numbers or dates from text, the result's format adds what it found to `known`.
// Throws DataError on a cell that is not of the type, or that nothing settles.
Column Convert(const Column& column, ColumnType type, const CellFormat& known,
               const Origin& origin = {});

}  // namespace poolwise
