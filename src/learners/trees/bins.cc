#include "learners/trees/bins.h"

#include <algorithm>
#include <limits>

#include "base/random.h"
#include "features/bin_edges.h"

namespace poolwise {

Bins::Bins(const Matrix<float>& x, const Context& context)
    : Bins(BinnedTable(std::vector<BinnedTable::Feature>(x.columns()), x.rows()),
           std::make_shared<std::vector<Ranges>>(x.columns())) {
  constexpr std::size_t kSampleRows = 100'000;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Indices sample = Random(0).Sample(x.rows(), kSampleRows);
  context.For(x.columns(), [&](std::size_t column) {
    std::vector<double> values(x.rows());
    for (std::size_t row = 0; row < x.rows(); ++row) values[row] = x[row][column];
    const BinEdges edges = BinEdges::Fit(Gather(values, sample), BinEdges::kMaxBins);
    const std::span<std::uint8_t> codes = table_.codes[column];
    edges.Find(values, codes.data());
    table_.features[column] = {edges.bins() + 1, false};

    auto& [lows, highs] = (*ranges_)[column];
    lows.assign(edges.bins() + 1, kInfinity);
    highs.assign(edges.bins() + 1, -kInfinity);
    for (std::size_t row = 0; row < x.rows(); ++row) {
      lows[codes[row]] = std::min(lows[codes[row]], static_cast<float>(values[row]));
      highs[codes[row]] = std::max(highs[codes[row]], static_cast<float>(values[row]));
    }
  });
}

}  // namespace poolwise
