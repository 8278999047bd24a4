#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/matrix.h"

namespace poolwise {

// Every column cut into ordered bins, once for all the trees. A column with few distinct values
// gives each a bin of its own, so splits on it are exact.
class Bins {
 public:
  Bins(const Matrix<float>& x, std::size_t max_bins, const Context& context);

  // The same bins for the listed rows only.
  Bins Take(std::span<const std::size_t> rows) const;

  std::size_t columns() const { return codes_.rows(); }
  std::span<const std::uint8_t> codes(std::size_t column) const { return codes_[column]; }
  // The least and the greatest value in each bin.
  std::span<const float> lows(std::size_t column) const { return (*lows_)[column]; }
  std::span<const float> highs(std::size_t column) const { return (*highs_)[column]; }

 private:
  using Edges = std::vector<std::vector<float>>;
  Bins(std::size_t rows, std::shared_ptr<Edges> lows, std::shared_ptr<Edges> highs)
      : codes_(lows->size(), rows), lows_(std::move(lows)), highs_(std::move(highs)) {}

  Matrix<std::uint8_t> codes_;
  std::shared_ptr<Edges> lows_;
  std::shared_ptr<Edges> highs_;
};

}  // namespace poolwise
