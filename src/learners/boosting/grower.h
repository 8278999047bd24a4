#pragma once

#include <cstddef>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "base/context.h"
#include "learners/trees/histograms.h"

namespace poolwise {

// Grows trees leaf-wise: the leaves that gain most are split first, whatever their depth.
class Grower {
 public:
  struct Limits {
    std::size_t max_leaves;
    simd::SplitRule rule;
    float min_gain;
  };

  // Both must outlive the grower.
  Grower(const BinnedTable& table, const HistogramLayout& layout)
      : table_(table), layout_(layout) {}

  // Reorders `rows`.
  std::vector<ScoredSplit> Grow(std::span<simd::SampledRow> rows,
                                const simd::GradientPair* gradients, Limits limits,
                                const Context& context);

 private:
  struct Leaf {
    std::span<simd::SampledRow> rows;
    std::optional<Histogram> histogram;
    std::optional<ScoredSplit> best;
  };

  // The leaves to split next, the largest first.
  Indices NextWave(std::size_t leaves) const;
  void Build(Leaf& leaf, const Context& context);
  void Release(Leaf& leaf);
  void Search(Leaf& leaf);
  void Split(Leaf& stays, Leaf& moves, const Context& context);

  const BinnedTable& table_;
  const HistogramLayout& layout_;
  std::vector<Leaf> leaves_;
  std::mutex spares_mutex_;
  std::vector<Histogram> spares_;  // Their memory is used again.
  std::vector<simd::SampledRow> scratch_;
  // These three belong to the tree that is growing.
  std::span<simd::SampledRow> rows_;
  const simd::GradientPair* gradients_ = nullptr;
  Limits limits_{};
};

}  // namespace poolwise
