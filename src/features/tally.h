#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>

#include "base/context.h"
#include "poolwise/table.h"

namespace poolwise {

// Counts the cells that had to be filled in, across blocks and threads. It skips the columns that a
// step made, which have no name, since the step counts the cells that they came from.
class EncodingTally {
 public:
  void AddMissing(const Column& column, std::size_t cells) {
    if (cells > 0 && !column.name().empty()) missing_ += cells;
  }
  void AddUnseen(const Column& column, std::size_t row);

  FilledCells Total() const { return {missing_, unseen_}; }
  void Report(const Context& context) const;

 private:
  std::atomic<std::size_t> missing_ = 0;
  std::mutex mutex_;
  std::map<std::string, FilledCells::Unseen> unseen_;
};

}  // namespace poolwise
