#include "simd/histogram.h"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/histogram.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

template <std::size_t kMaxLanes>
HWY_INLINE void GatherRowsBy(MatrixView<const float> targets, std::span<const std::uint32_t> rows,
                             MatrixView<float> gathered, std::span<float> total) {
  const hn::CappedTag<float, kMaxLanes> floats;
  for (std::size_t k = 0; k < total.size(); k += hn::Lanes(floats)) {
    auto sum = hn::Zero(floats);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const auto values = hn::LoadU(floats, &targets[rows[i]][k]);
      hn::StoreU(values, floats, &gathered[i][k]);
      sum = hn::Add(sum, values);
    }
    hn::StoreU(sum, floats, &total[k]);
  }
}

void GatherRows(MatrixView<const float> targets, std::span<const std::uint32_t> rows,
                MatrixView<float> gathered, std::span<float> total) {
  if (total.size() == 4) {
    GatherRowsBy<4>(targets, rows, gathered, total);
  } else if (total.size() == 8) {
    GatherRowsBy<8>(targets, rows, gathered, total);
  } else {
    GatherRowsBy<kGroup>(targets, rows, gathered, total);
  }
}

// `kWidth` is the targets' width, or 0 for any multiple of kGroup.
template <std::size_t kWidth>
BinSplit BestBinSplitOf(std::span<const std::uint8_t> column, const NodeRows& node, SplitRule rule,
                        MatrixView<float> scratch) {
  const hn::CappedTag<float, kWidth == 0 ? kGroup : kWidth> floats;
  const std::size_t lanes = hn::Lanes(floats);
  const std::size_t width = kWidth == 0 ? scratch.columns() : kWidth;
  float* const sums = scratch.data();
  const float* const targets = node.targets.data();
  const float* const row_masses = node.masses.data();
  const std::span<const std::uint32_t> rows = node.rows;

  alignas(64) std::array<float, kBins> masses{};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t bin = column[rows[i]];
    masses[bin] += row_masses[i];
    for (std::size_t k = 0; k < width; k += lanes) {
      float* sum = sums + bin * width + k;
      hn::StoreU(hn::Add(hn::LoadU(floats, sum), hn::LoadU(floats, targets + i * width + k)),
                 floats, sum);
    }
  }

  // Walks the bins that have rows, noting the two sides' squares before each.
  std::array<std::uint8_t, kBins> used;
  std::size_t count = 0;
  for (std::size_t first = 0; first < kBins; first += kLanes) {
    std::uint64_t bits = 0;
    hn::StoreMaskBits(kFloats, hn::Gt(Read(&masses[first]), All(0)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    for (; bits != 0; bits &= bits - 1) {
      used[count++] = static_cast<std::uint8_t>(first + std::countr_zero(bits));
    }
  }
  BinSplit best;
  float* const left = sums + kBins * width;
  const float* const total = node.total_target.data();
  float left_mass = 0;
  for (std::size_t i = 0; i < count; ++i) {
    left_mass += masses[used[i]];
    const float right_mass = std::max(node.total_mass - left_mass, 1e-20F);
    const auto left_factor = hn::Set(floats, 1 / (left_mass + rule.ridge));
    const auto right_factor = hn::Set(floats, 1 / (right_mass + rule.ridge));
    auto scores = hn::Zero(floats);
    for (std::size_t k = 0; k < width; k += lanes) {
      float* sum = sums + used[i] * width + k;
      const auto below = hn::Add(hn::LoadU(floats, left + k), hn::LoadU(floats, sum));
      const auto above = hn::Sub(hn::LoadU(floats, total + k), below);
      hn::StoreU(below, floats, left + k);
      hn::StoreU(hn::Zero(floats), floats, sum);
      scores = hn::MulAdd(hn::Mul(below, below), left_factor, scores);
      scores = hn::MulAdd(hn::Mul(above, above), right_factor, scores);
    }
    const float score = hn::GetLane(hn::SumOfLanes(floats, scores));
    if (score > best.score && i + 1 < count && std::min(left_mass, right_mass) >= rule.min_mass) {
      best = {score, used[i], used[i + 1]};
    }
  }
  std::fill_n(left, width, 0.0F);
  return best;
}

BinSplit BestBinSplit(std::span<const std::uint8_t> column, const NodeRows& node, SplitRule rule,
                      MatrixView<float> scratch) {
  switch (scratch.columns()) {
    case 4:
      return BestBinSplitOf<4>(column, node, rule, scratch);
    case 8:
      return BestBinSplitOf<8>(column, node, rule, scratch);
    case kGroup:
      return BestBinSplitOf<kGroup>(column, node, rule, scratch);
    default:
      return BestBinSplitOf<0>(column, node, rule, scratch);
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(GatherRows);
void GatherRows(MatrixView<const float> targets, std::span<const std::uint32_t> rows,
                MatrixView<float> gathered, std::span<float> total) {
  HWY_DYNAMIC_DISPATCH(GatherRows)(targets, rows, gathered, total);
}

HWY_EXPORT(BestBinSplit);
BinSplit BestBinSplit(std::span<const std::uint8_t> column, const NodeRows& node, SplitRule rule,
                      MatrixView<float> scratch) {
  return HWY_DYNAMIC_DISPATCH(BestBinSplit)(column, node, rule, scratch);
}

}  // namespace poolwise::simd
#endif
