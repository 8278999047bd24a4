#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "poolwise/table.h"
#include "table/cells.h"
#include "table/column_stats.h"

namespace poolwise {

// Tells a number column that has a stray word from a category such as 2, 3, 4, 5more.
class TypeEvidence {
 public:
  TypeEvidence() = default;
  // Gathers the evidence from every cell of a category column.
  explicit TypeEvidence(const Column& column) {
    const Indices rows = LevelRows(column);
    for (std::size_t i = 0; i < rows.size(); ++i) Add(column.levels()[i], rows[i]);
  }

  void Add(std::string_view cell, std::size_t count = 1) {
    if (count == 0 || IsMissingNumber(cell)) return;
    (LooksNumeric(cell) ? numbers_ : words_) += count;
    if (distinct_.size() <= kFewLevels && !Contains(distinct_, cell)) distinct_.emplace_back(cell);
  }
  ColumnType Type() const {
    const bool coded = words_ > 1 && 20 * words_ > numbers_ && distinct_.size() <= kFewLevels &&
                       4 * distinct_.size() <= numbers_ + words_;
    return words_ > numbers_ || coded ? ColumnType::kCategory : ColumnType::kNumber;
  }
  bool empty() const { return distinct_.empty(); }
  bool FewNumberedLevels() const { return words_ == 0 && distinct_.size() <= kFewLevels; }

 private:
  static constexpr std::size_t kFewLevels = 12;
  std::size_t numbers_ = 0;
  std::size_t words_ = 0;
  std::vector<std::string> distinct_;
};

}  // namespace poolwise
