#include "learners/trees/set_split.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/sequence.h"

namespace poolwise {
namespace {

using simd::GradientPair;
using Channels = std::array<GradientPair, simd::kMaxChannels>;

// A float's bits, changed so that whole numbers sort as the floats do.
std::uint32_t SortKey(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return value < 0 ? ~bits : bits | 0x8000'0000U;
}

}  // namespace

bool FindBetterSet(const FeatureHistogram& feature, simd::SplitRule rule, float& score,
                   simd::BinSplit& split) {
  const std::size_t channels = feature.total.size();
  // Among many levels some always look good by chance, so sets are held to a stricter rule.
  constexpr std::size_t kFewBins = 6;
  const float ridge = feature.bins > kFewBins ? 2 * rule.ridge : rule.ridge;

  // Each key is a level's mean gradient, with its bin in the lowest byte.
  std::array<std::uint32_t, simd::kSetBins> keys;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::array<float, simd::kMaxChannels> spreads{};
  std::size_t count = 0;
  std::int32_t all_weight = 0;
  for (std::size_t bin = 0; bin < feature.bins; ++bin) {
    const std::int32_t weight = feature.Weight(bin);
    all_weight += weight;
    keys[count] = static_cast<std::uint32_t>(bin);
    count += static_cast<float>(weight) >= rule.min_hessian ? 1 : 0;
  }
  const std::span levels(keys.data(), count);
  // With several channels, the one that differs most among the levels sets the order.
  for (std::size_t k = 0; channels > 1 && k < channels; ++k) {
    spreads[k] = -SideScore(feature.total[k], ridge);
    for (const std::uint32_t bin : levels) spreads[k] += SideScore(feature.Channels(bin)[k], ridge);
  }
  const std::size_t leading = ArgMax(std::span(spreads).first(channels));
  for (std::uint32_t& key : levels) {
    const GradientPair own = feature.Channels(key)[leading];
    key |= SortKey(static_cast<float>(own.gradient) / (static_cast<float>(own.hessian) + ridge)) &
           ~0xFFU;
  }
  std::ranges::sort(levels);

  // A set grows from either end of the order, for as long as it is the lighter side.
  std::span<const std::uint32_t> best;
  for (const bool from_top : {false, true}) {
    Channels sums{};
    std::int32_t weight = 0;
    for (std::size_t size = 1; size <= count; ++size) {
      const std::size_t bin = levels[from_top ? count - size : size - 1] & 0xFFU;
      weight += feature.Weight(bin);
      if (weight > all_weight - weight) break;
      float own = 0;
      for (std::size_t k = 0; k < channels; ++k) {
        sums[k] += feature.Channels(bin)[k];
        GradientPair rest = feature.total[k];
        own += SideScore(sums[k], ridge) + SideScore(rest -= sums[k], ridge);
      }
      if (own <= score || static_cast<float>(weight) < rule.min_hessian) continue;
      score = own;
      best = from_top ? levels.last(size) : levels.first(size);
    }
  }
  if (best.empty()) return false;
  split = {.kind = simd::BinSplit::Kind::kSet};
  for (const std::uint32_t key : best) split.set[(key & 0xFFU) / 8] |= 1U << (key % 8);
  return true;
}

}  // namespace poolwise
