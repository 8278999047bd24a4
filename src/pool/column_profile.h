#pragma once

#include <cstdint>

#include "poolwise/table.h"

namespace poolwise {

// Summarises a column for the alarm. Every member has one for each column, so it is made without
// sorting. Of dates, times and ids, which one batch may well share, it counts only the cells.
struct ColumnProfile {
  explicit ColumnProfile(const Column& column);

  double missing_share() const { return 1 - static_cast<double>(present) / rows; }

  std::uint32_t rows;
  std::uint32_t present = 0;
  // This estimates an upper bound on the share of the commonest value. It is 1 if there is no
  // other.
  float top_share = 0;
  float repeat_share = 0;  // A member sets this to the `RepeatShare` of its training rows.
  // If over half of the cells have one value, this is that value, or a hash of its text.
  double majority = 0;
  // The rest is for numbers. Logs are natural ones, and a size is that of a cell that is not zero.
  std::uint32_t nonzero = 0;
  float log_size = 0;
  float log_size_deviation = 0;
  float log_deviation = 0;  // It is not finite for a column that has only one value.
};

// Returns the share of a column's first rows that have the same value as the row before.
float RepeatShare(const Column& column);

}  // namespace poolwise
