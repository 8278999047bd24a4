#pragma once

#include <optional>
#include <span>
#include <vector>

#include "learners/trees/tree.h"
#include "simd/histogram.h"

namespace poolwise {

// Finds the split of a node that best separates its rows' target vectors.
class SplitFinder {
 public:
  // `targets` and `masses` have a row for each row of the table; see simd::TargetWidth.
  SplitFinder(const Bins& bins, MatrixView<const float> targets, std::span<const float> masses,
              const Context& context);

  // Nothing unless a split among `columns` gains more than `min_gain`.
  std::optional<Split> Find(NodeSpan rows, std::span<const std::size_t> columns,
                            simd::SplitRule rule, double min_gain);

 private:
  const Bins& bins_;
  MatrixView<const float> targets_;
  std::span<const float> masses_;
  const Context& context_;
  // The node's rows side by side, for every column to read.
  AlignedVector<float> node_targets_;
  std::vector<float> node_masses_;
  AlignedVector<float> total_;
  std::vector<Matrix<float>> scratch_;
  std::vector<simd::BinSplit> splits_;
};

}  // namespace poolwise
