#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>

#include "poolwise/table.h"
#include "table/cells.h"

namespace poolwise {

// Tells a number column that has a stray word from a category such as 2, 3, 4, 5more.
class TypeEvidence {
 public:
  void Add(std::string_view cell) {
    if (IsMissingNumber(cell)) return;
    ++(LooksNumeric(cell) ? numbers_ : words_);
    if (distinct_.size() <= kFewLevels) distinct_.emplace(cell);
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
  std::set<std::string> distinct_;
};

}  // namespace poolwise
