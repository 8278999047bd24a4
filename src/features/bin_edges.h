#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace poolwise {

// The edge between two values. Rounding must not carry it up to `above`, which would join the two.
template <typename T>
T Between(T below, T above) {
  const T middle = std::midpoint(below, above);
  return middle < above ? middle : below;
}

// Cuts the real line into ordered bins, numbered from 1. Trees split on these numbers, and keep 0
// for a missing cell.
class BinEdges {
 public:
  static constexpr std::size_t kMaxBins = 255;

  // The bins hold about equal shares of `sample`, which has no NaN. If it has few distinct values,
  // each gets a bin of its own.
  static BinEdges Fit(std::vector<double> sample, std::size_t max_bins);
  // `edges` rise, and are fewer than `kMaxBins`. A value on an edge belongs to the bin below it.
  explicit BinEdges(std::vector<double> edges);
  BinEdges() : BinEdges(std::vector<double>()) {}

  std::size_t bins() const { return edges_.size() + 1; }
  const std::vector<double>& edges() const { return edges_; }
  // Writes the bin of each value.
  void Find(std::span<const double> values, std::uint8_t* bins) const;

 private:
  std::vector<double> edges_;
  // The same as a complete search tree, in which node i has the children 2i and 2i + 1.
  std::vector<double> tree_;
};

}  // namespace poolwise
