#include "features/bin_edges.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "base/sequence.h"

namespace poolwise {
namespace {

// Several values go down the tree together, so that their loads overlap and nothing branches.
template <std::size_t kCount>
void Descend(std::span<const double> tree, const double* values, std::uint8_t* bins) {
  std::array<std::size_t, kCount> nodes{};
  nodes.fill(1);
  for (std::size_t width = 1; width < tree.size(); width *= 2) {
    for (std::size_t i = 0; i < kCount; ++i)
      nodes[i] = 2 * nodes[i] + static_cast<std::size_t>(values[i] > tree[nodes[i]]);
  }
  for (std::size_t i = 0; i < kCount; ++i)
    bins[i] = static_cast<std::uint8_t>(nodes[i] - tree.size() + 1);
}

}  // namespace

// A bin takes at most `room` values unless they are all equal, and `room` is about the smallest
// that fits, so a frequent value never crowds out the rare ones. The outermost bins take down to a
// quarter of that, because rare events often lie in a tail.
BinEdges BinEdges::Fit(std::vector<double> sample, std::size_t max_bins) {
  if (!std::ranges::is_sorted(sample)) std::ranges::sort(sample);
  Indices ends;  // Each run of equal values ends at one of these.
  for (std::size_t i = 1; i <= sample.size(); ++i) {
    if (i == sample.size() || sample[i] != sample[i - 1]) ends.push_back(i);
  }
  for (std::size_t room = DivideUp(ends.size(), max_bins);; room += DivideUp(room, 8)) {
    std::vector<double> edges;
    for (auto end = ends.begin(); end != ends.end() && edges.size() < max_bins; ++end) {
      const std::size_t begin = end == ends.begin() ? 0 : *std::prev(end);
      const std::size_t own_room =
          std::clamp(std::min(begin, (sample.size() - begin) / 2), room / 4, room);
      end = std::prev(std::upper_bound(std::next(end), ends.end(), begin + own_room));
      if (*end < sample.size()) edges.push_back(Between(sample[*end - 1], sample[*end]));
    }
    if (edges.size() < max_bins) return BinEdges(std::move(edges));
  }
}

BinEdges::BinEdges(std::vector<double> edges)
    : edges_(std::move(edges)),
      tree_(std::bit_ceil(bins()), std::numeric_limits<double>::infinity()) {
  for (std::size_t rank = 1; rank <= edges_.size(); ++rank)
    tree_[(tree_.size() + rank) >> (std::countr_zero(rank) + 1)] = edges_[rank - 1];
}

void BinEdges::Find(std::span<const double> values, std::uint8_t* bins) const {
  constexpr std::size_t kTogether = 8;
  std::size_t i = 0;
  for (; i + kTogether <= values.size(); i += kTogether)
    Descend<kTogether>(tree_, &values[i], bins + i);
  for (; i < values.size(); ++i) Descend<1>(tree_, &values[i], bins + i);
}

}  // namespace poolwise
