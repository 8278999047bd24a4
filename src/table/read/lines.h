// Cuts text into records and records into cells. Cells are views of the input, and every record
// knows its line.
#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace poolwise {

struct Line {
  std::string_view text;  // may hold quoted line breaks
  std::size_t number;
};

struct Quoting {
  char delimiter = ',';    // ' ' stands for any run of blanks
  bool arff = false;       // single quotes too, and backslash escapes
  bool multiline = !arff;  // a quoted cell may hold line breaks
};

// Appends the whole, non-blank records of `text` to `lines`, at most `most` in all, and returns
// the bytes that they took. `number` is the line that `text` starts on, and moves along.
std::size_t SplitLines(std::string_view text, bool at_end, Quoting quoting, std::size_t most,
                       std::size_t& number, std::vector<Line>& lines);

// One record's cells. Reused from record to record.
struct Cells {
  void Clear() {
    views.clear();
    unescaped.clear();
  }
  std::size_t Filled() const;

  std::vector<std::string_view> views;
  std::deque<std::string> unescaped;  // backs the views that cannot point into the input
};

// Appends a record's cells, without their quotes or padding. Throws DataError on an open quote.
void SplitCells(std::string_view record, Quoting quoting, Cells& cells);

}  // namespace poolwise
