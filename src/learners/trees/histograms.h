// Where each feature lies in a node's histogram, and which split a histogram suggests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/sequence.h"
#include "features/binned_table.h"
#include "simd/histogram.h"

namespace poolwise {

// The sums of one node's gradients, by feature and bin, and in all.
struct Histogram {
  AlignedVector<simd::GradientPair> cells;
  std::vector<simd::GradientPair> total;
};

struct ScoredSplit {
  simd::BinSplit split;
  float gain;  // This is in the unit of the gradients.
};

class HistogramLayout {
 public:
  // `table` must outlive the layout. No dense feature is in it until `Select` is called.
  HistogramLayout(const BinnedTable& table, std::size_t channels);

  // A sparse feature is one that has nearly all its rows in one bin. It costs little, so it is in
  // every histogram. The others are dense.
  const Indices& dense_features() const { return dense_features_; }
  // Chooses the dense features of later histograms. Of equally good ones, the earlier wins.
  void Select(Indices features);
  std::size_t pairs() const { return pairs_; }

  void Build(std::span<const simd::SampledRow> rows, const simd::GradientPair* gradients,
             Histogram& histogram, const Context& context) const;
  static void Subtract(const Histogram& child, Histogram& parent);
  // Returns nothing if the rule allows no split.
  std::optional<ScoredSplit> BestSplit(const Histogram& histogram, simd::SplitRule rule) const;

 private:
  // Its features are those from `first` up to `end` in `features_`.
  struct Group {
    std::size_t first;
    std::size_t end;
    std::size_t offset;
    std::size_t bins = 0;
    bool has_order = false;
    bool has_missing = false;
  };

  void FindSparseFeatures();
  void ListSparseCells();
  // Lays out further features, in new groups.
  void Append(Indices features);
  std::size_t Offset(const Group& group, std::size_t place) const {
    return group.offset + (place - group.first) * channels_;
  }

  const BinnedTable& table_;
  std::size_t channels_;
  std::vector<bool> has_missing_;
  std::vector<std::uint8_t> commonest_bins_;
  Indices dense_features_;

  // The sparse features come first in these three.
  Indices features_;
  std::vector<Group> groups_;
  std::size_t pairs_ = 0;

  std::size_t sparse_groups_ = 0;
  std::vector<std::uint8_t> usual_bins_;
  std::vector<std::uint32_t> sparse_starts_;
  std::vector<std::uint32_t> sparse_cells_;
  std::vector<simd::DenseFeature> selected_;
};

}  // namespace poolwise
