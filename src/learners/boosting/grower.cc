#include "learners/boosting/grower.h"

#include <algorithm>

namespace poolwise {
namespace {

// A very wide table gets smaller trees, so that its leaves' histograms fit in this much memory.
constexpr std::size_t kHistogramBytes = std::size_t{128} << 20U;
constexpr std::size_t kMinLeaves = 4;
// Below this many rows and histogram cells, a wave is over before another thread could join in.
constexpr std::size_t kWorkWorthThreads = 6'000;

}  // namespace

std::vector<ScoredSplit> Grower::Grow(std::span<simd::SampledRow> rows,
                                      const simd::GradientPair* gradients, Limits limits,
                                      const Context& context) {
  const std::size_t bytes = (layout_.pairs() + 1) * sizeof(simd::GradientPair);
  limits.max_leaves = std::min(limits.max_leaves, std::max(kMinLeaves, kHistogramBytes / bytes));
  rows_ = rows;
  gradients_ = gradients;
  limits_ = limits;
  leaves_.resize(limits.max_leaves);
  scratch_.resize(std::max(scratch_.size(), rows.size()));

  leaves_[0].rows = rows;
  layout_.Build(rows, gradients, leaves_[0].histogram, context);
  Search(leaves_[0]);
  std::vector<ScoredSplit> tree;
  for (Indices wave = NextWave(1); !wave.empty(); wave = NextWave(tree.size() + 1)) {
    const std::size_t first_new = tree.size() + 1;
    std::size_t work = 0;
    for (const std::size_t leaf : wave) {
      tree.push_back(*leaves_[leaf].best);
      tree.back().split.leaf = static_cast<std::uint8_t>(leaf);
      work += leaves_[leaf].rows.size() + layout_.pairs() / 8;
    }
    if (tree.size() + 1 == limits.max_leaves) break;
    const auto split = [&](std::size_t i) {
      Split(leaves_[wave[i]], leaves_[first_new + i], context);
    };
    if (work >= kWorkWorthThreads) {
      context.For(wave.size(), split);
    } else {
      std::ranges::for_each(Iota(wave.size()), split);
    }
  }
  return tree;
}

// Splitting several leaves at once lets threads share them. The trees are nearly those that one
// leaf at a time would give, and do not depend on the number of threads.
Indices Grower::NextWave(std::size_t leaves) const {
  Indices wave = Where(leaves, [&](std::size_t leaf) { return leaves_[leaf].best.has_value(); });
  constexpr std::size_t kLeavesPerSplit = 3;
  const std::size_t count =
      std::min({wave.size(), 1 + leaves / kLeavesPerSplit, limits_.max_leaves - leaves});
  std::ranges::nth_element(
      wave, wave.begin() + static_cast<std::ptrdiff_t>(count), {},
      [&](std::size_t leaf) { return std::pair(-leaves_[leaf].best->gain, leaf); });
  wave.resize(count);
  std::ranges::sort(wave, {},
                    [&](std::size_t leaf) { return std::pair(~leaves_[leaf].rows.size(), leaf); });
  return wave;
}

void Grower::Search(Leaf& leaf) const {
  float weight = 0;
  for (const simd::GradientPair& channel : leaf.histogram.total)
    weight += static_cast<float>(channel.hessian);
  leaf.best.reset();
  if (leaf.rows.size() < 2 || weight < 2 * limits_.rule.min_hessian) return;
  leaf.best = layout_.BestSplit(leaf.histogram, limits_.rule);
  if (leaf.best && leaf.best->gain <= limits_.min_gain) leaf.best.reset();
}

// Only the smaller child's histogram is built. The other is what remains of the parent's.
void Grower::Split(Leaf& stays, Leaf& moves, const Context& context) {
  const simd::BinSplit& split = stays.best->split;
  const std::size_t kept =
      simd::PartitionRows(split, table_.codes[split.feature].data(), stays.rows,
                          &scratch_[stays.rows.data() - rows_.data()]);
  moves.rows = stays.rows.subspan(kept);
  stays.rows = stays.rows.first(kept);
  const bool fewer_stay = stays.rows.size() < moves.rows.size();
  layout_.Build(fewer_stay ? stays.rows : moves.rows, gradients_, moves.histogram, context);
  HistogramLayout::Subtract(moves.histogram, stays.histogram);
  if (fewer_stay) std::swap(stays.histogram, moves.histogram);
  Search(stays);
  Search(moves);
}

}  // namespace poolwise
