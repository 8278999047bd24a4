#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "learners/scorer.h"
#include "simd/tree_walk.h"

namespace poolwise {

// One tree serves every output, with a row of values in each leaf, so a round of boosting costs one
// tree and not one for each class.
struct BoostedTree {
  // Adds to `scores` the values of the rows from `first_row` on. `leaves` is room for their leaves.
  void AddTo(MatrixView<const std::uint8_t> codes, std::size_t first_row,
             std::span<std::uint8_t> leaves, MatrixView<float> scores) const {
    simd::FindLeaves(splits, codes, first_row, leaves);
    simd::AddLeafValues(values, leaves.data(), scores);
  }

  std::vector<simd::BinSplit> splits;
  Matrix<float> values;  // Its rows are `simd::ScoreWidth` wide.
};

// Class probabilities from the sum of trees on a block's bins. The sums are those of `LogLoss`.
// With one class, which is a regression, the sum itself is the output.
class BoostedTrees : public Scorer {
 public:
  BoostedTrees(std::vector<BoostedTree> trees, std::size_t classes);
  BoostedTrees(const Record& record, std::size_t features, std::size_t classes);

  std::size_t outputs() const override { return classes_; }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;

 private:
  // For each split, the next one that a row meets if it stays and if it moves, or 0 for none.
  using Links = std::vector<std::array<std::uint8_t, 2>>;
  static Links Link(const BoostedTree& tree);
  // Follows one row down each tree, which for a few rows is quicker than trying every split.
  void AddWalk(MatrixView<const std::uint8_t> codes, std::size_t row, std::span<float> sums) const;

  std::vector<BoostedTree> trees_;
  std::vector<Links> links_;
  std::size_t classes_;
};

}  // namespace poolwise
