// Cuts text into records and records into cells. Cells are views of the input, and every record
// knows its line.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "table/read/input.h"

namespace poolwise {

struct Line {
  std::string_view text;  // It may hold quoted line breaks.
  std::size_t number;
};

struct Quoting {
  char delimiter = ',';    // A space stands for any run of blanks.
  bool arff = false;       // ARFF also has single quotes and backslash escapes.
  bool multiline = !arff;  // A quoted cell may hold line breaks.
};

// Appends the whole, non-blank records of `text` to `lines`, at most `limit` in all, and returns
// the bytes that they took. `number` is the line that `text` starts on, and moves along.
std::size_t SplitLines(std::string_view text, bool at_end, Quoting quoting, std::size_t limit,
                       std::size_t& number, std::vector<Line>& lines);

// Consumes the next whole records, at most `limit` of them and about `bytes` of text; none at the
// end. The views last until the input is next filled.
std::vector<Line> TakeLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t limit,
                            std::size_t& next_line);
// Returns the records that `TakeLines` would, without consuming them.
std::vector<Line> PeekLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t limit);

// Holds one record's cells, and is reused from record to record.
struct Cells {
  void Clear() {
    views.clear();
    unescaped.clear();
  }
  std::size_t Filled() const;

  std::vector<std::string_view> views;
  std::deque<std::string> unescaped;  // It backs the views that cannot point into the input.
};

// Appends a record's cells, without their quotes or padding. Throws DataError on an open quote.
void SplitCells(std::string_view record, Quoting quoting, Cells& cells);

}  // namespace poolwise
