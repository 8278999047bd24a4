#include "features/tally.h"

#include "base/fail.h"

namespace poolwise {
namespace {

// The example is the first in the alphabet, so that it does not depend on the order of blocks.
void Count(FilledCells::Unseen& unseen, std::size_t cells, const std::string& example) {
  if (unseen.cells == 0 || example < unseen.example) unseen.example = example;
  unseen.cells += cells;
}

}  // namespace

void FilledCells::Add(const FilledCells& other) {
  missing += other.missing;
  for (const auto& [column, own] : other.unseen) Count(unseen[column], own.cells, own.example);
}

std::vector<std::string> FilledCells::Notices() const {
  constexpr std::size_t kMaxColumns = 5;
  std::vector<std::string> notices;
  if (missing > 0)
    notices.push_back(
        fmt::format("filled in {} from the training data", Counted(missing, "missing cell")));
  std::size_t named = 0;
  for (const auto& [column, own] : unseen) {
    if (++named > kMaxColumns) break;
    notices.push_back(
        fmt::format("column {} has {} with a category that training did not see, such as {}",
                    Quoted(column), Counted(own.cells, "cell"), Quoted(own.example)));
  }
  if (unseen.size() > kMaxColumns) {
    notices.push_back(fmt::format("there are such cells in {}",
                                  Counted(unseen.size() - kMaxColumns, "more column")));
  }
  return notices;
}

void EncodingTally::AddUnseen(const Column& column, std::size_t row) {
  if (column.name().empty()) return;
  const std::scoped_lock lock(mutex_);
  Count(unseen_[column.name()], 1, column.levels()[column.code(row)]);
}

void EncodingTally::Report(const Context& context) const {
  for (const std::string& notice : Total().Notices()) context.Notice(notice);
}

}  // namespace poolwise
