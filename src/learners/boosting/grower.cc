#include "learners/boosting/grower.h"

#include <algorithm>
#include <utility>

namespace poolwise {
namespace {

// The histograms that leaves keep, to subtract a child's from, take at most this much memory.
constexpr std::size_t kKeptHistogramBytes = std::size_t{16} << 20U;
// Below this many rows and histogram cells, a wave is over before another thread could join in.
constexpr std::size_t kWorkWorthThreads = 6'000;

}  // namespace

std::vector<ScoredSplit> Grower::Grow(std::span<simd::SampledRow> rows,
                                      const simd::GradientPair* gradients, Limits limits,
                                      const Context& context) {
  if (layout_.pairs() == 0) return {};
  rows_ = rows;
  gradients_ = gradients;
  limits_ = limits;
  for (Leaf& leaf : leaves_) Release(leaf);
  leaves_.resize(limits.max_leaves);
  scratch_.resize(std::max(scratch_.size(), rows.size()));

  leaves_[0].rows = rows;
  Build(leaves_[0], context);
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

void Grower::Build(Leaf& leaf, const Context& context) {
  if (const std::scoped_lock lock(spares_mutex_); !spares_.empty()) {
    leaf.histogram = std::move(spares_.back());
    spares_.pop_back();
  } else {
    leaf.histogram.emplace();
  }
  layout_.Build(leaf.rows, gradients_, *leaf.histogram, context);
}

void Grower::Release(Leaf& leaf) {
  if (!leaf.histogram) return;
  const std::scoped_lock lock(spares_mutex_);
  spares_.push_back(*std::exchange(leaf.histogram, std::nullopt));
}

void Grower::Search(Leaf& leaf) {
  float weight = 0;
  for (const simd::GradientPair& channel : leaf.histogram->total)
    weight += static_cast<float>(channel.hessian);
  leaf.best.reset();
  if (leaf.rows.size() >= 2 && weight >= 2 * limits_.rule.min_hessian)
    leaf.best = layout_.BestSplit(*leaf.histogram, limits_.rule);
  if (leaf.best && leaf.best->gain <= limits_.min_gain) leaf.best.reset();
  // A leaf's share of the memory is its share of the rows. A small one is quick to build again.
  const std::size_t bytes = layout_.pairs() * sizeof(simd::GradientPair);
  if (!leaf.best || bytes * rows_.size() > kKeptHistogramBytes * leaf.rows.size()) Release(leaf);
}

// If the parent kept its histogram, only the smaller child's is built, and the other is the rest.
void Grower::Split(Leaf& stays, Leaf& moves, const Context& context) {
  const simd::BinSplit& split = stays.best->split;
  const std::size_t kept =
      simd::PartitionRows(split, table_.codes[split.feature].data(), stays.rows,
                          &scratch_[stays.rows.data() - rows_.data()]);
  moves.rows = stays.rows.subspan(kept);
  stays.rows = stays.rows.first(kept);
  const bool fewer_stay = stays.rows.size() < moves.rows.size();
  if (fewer_stay) std::swap(stays.histogram, moves.histogram);
  Leaf& smaller = fewer_stay ? stays : moves;
  Leaf& larger = fewer_stay ? moves : stays;
  Build(smaller, context);
  if (larger.histogram) {
    HistogramLayout::Subtract(*smaller.histogram, *larger.histogram);
  } else {
    Build(larger, context);
  }
  Search(smaller);
  Search(larger);
}

}  // namespace poolwise
