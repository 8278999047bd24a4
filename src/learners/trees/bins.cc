#include "learners/trees/bins.h"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/random.h"

namespace poolwise {
namespace {

// The greatest value of each bin. A bin takes at most `room` rows unless they are all equal, and
// `room` is the least that fits, so a heavy value never crowds out the rare ones.
std::vector<float> UpperEdges(std::vector<float> values, std::size_t max_bins) {
  std::ranges::sort(values);
  Indices ends;  // of each run of equal values
  for (std::size_t i = 1; i <= values.size(); ++i) {
    if (i == values.size() || values[i] != values[i - 1]) ends.push_back(i);
  }
  for (std::size_t room = DivideUp(ends.size(), max_bins);; room += DivideUp(room, 8)) {
    std::vector<float> edges;
    for (auto end = ends.begin(); end != ends.end() && edges.size() <= max_bins; ++end) {
      const std::size_t begin = end == ends.begin() ? 0 : *std::prev(end);
      end = std::prev(std::upper_bound(std::next(end), ends.end(), begin + room));
      edges.push_back(values[*end - 1]);
    }
    if (edges.size() <= max_bins) return edges;
  }
}

}  // namespace

Bins::Bins(const Matrix<float>& x, std::size_t max_bins, const Context& context)
    : Bins(x.rows(), std::make_shared<Edges>(x.columns()), std::make_shared<Edges>(x.columns())) {
  constexpr std::size_t kSampleRows = 100'000;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Indices sample = Random(0).Sample(x.rows(), kSampleRows);
  context.For(x.columns(), [&](std::size_t column) {
    std::vector<float> edges =
        UpperEdges(Map(sample, [&](std::size_t row) { return x[row][column]; }), max_bins);
    std::vector<float>& lows = (*lows_)[column] = edges;
    std::vector<float>& highs = (*highs_)[column] = edges;
    edges.back() = kInfinity;
    edges.resize(std::bit_ceil(edges.size()), kInfinity);
    for (std::size_t row = 0; row < x.rows(); ++row) {
      const float value = x[row][column];
      std::size_t bin = 0;  // a binary search with no branch to mispredict
      for (std::size_t step = edges.size() / 2; step > 0; step /= 2) {
        bin += static_cast<std::size_t>(edges[bin + step - 1] < value) * step;
      }
      codes_[column][row] = static_cast<std::uint8_t>(bin);
      lows[bin] = std::min(lows[bin], value);
      highs[bin] = std::max(highs[bin], value);
    }
  });
}

Bins Bins::Take(std::span<const std::size_t> rows) const {
  Bins taken(rows.size(), lows_, highs_);
  for (std::size_t column = 0; column < columns(); ++column) {
    const std::uint8_t* codes = codes_[column].data();
    std::ranges::transform(rows, taken.codes_[column].begin(),
                           [=](std::size_t row) { return codes[row]; });
  }
  return taken;
}

}  // namespace poolwise
