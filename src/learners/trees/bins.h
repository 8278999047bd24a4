#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/matrix.h"
#include "features/binned_table.h"

namespace poolwise {

// Encoded rows with every column cut into bins, once for all the trees that split on its values. A
// column with few distinct values gives each a bin of its own, so splits on it are exact.
class Bins {
 public:
  Bins(const Matrix<float>& x, const Context& context);

  // Returns the same bins for the listed rows only.
  Bins Take(std::span<const std::size_t> rows) const { return {table_.Take(rows), ranges_}; }

  const BinnedTable& table() const { return table_; }
  std::size_t columns() const { return table_.features.size(); }
  std::span<const std::uint8_t> codes(std::size_t column) const { return table_.codes[column]; }
  // These are the smallest and the largest value in each bin.
  std::span<const float> lows(std::size_t column) const { return (*ranges_)[column].lows; }
  std::span<const float> highs(std::size_t column) const { return (*ranges_)[column].highs; }

 private:
  struct Ranges {
    std::vector<float> lows;
    std::vector<float> highs;
  };
  Bins(BinnedTable table, std::shared_ptr<std::vector<Ranges>> ranges)
      : table_(std::move(table)), ranges_(std::move(ranges)) {}

  BinnedTable table_;
  std::shared_ptr<std::vector<Ranges>> ranges_;
};

}  // namespace poolwise
