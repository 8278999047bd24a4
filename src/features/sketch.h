// A sketch stands for a text or a vector in distances between tables. It needs no labels and no
// vocabulary, so it is the same in every pool.
#pragma once

#include <cstddef>
#include <span>

#include "poolwise/table.h"
#include "table/unicode.h"

namespace poolwise {

// This is a count sketch (Charikar, Chen and Farach-Colton 2002): each word or entry is added, with
// a sign of its own, to one of a few numbers, which keeps distances on average.
class Sketcher {
 public:
  static constexpr std::size_t kMaxWidth = 64;
  static std::size_t WidthFor(const Column& column);

  // Sketches a cell that is not missing. A text's sketch has a length of about 1.
  void Sketch(const Column& column, std::size_t row, std::span<double> out);

 private:
  WordSplitter splitter_;
};

}  // namespace poolwise
