#pragma once

#include <span>

#include "base/matrix.h"
#include "base/sequence.h"
#include "poolwise/model.h"
#include "table/builder.h"

namespace poolwise {

// Sets each row's label to its likeliest class.
void ChooseLabels(Predictions& predictions);

// A weighted sum of predictions whose classes differ, and are aligned by name. It is built a block
// of rows at a time. Rows that get no weight stay all zeros. In a regression it is the weighted
// mean of the values and of their spreads, and such a row is NaN.
class PredictionSum {
 public:
  // `classes` covers those of every part, in any order and with any repeats.
  PredictionSum(std::vector<std::string> classes, LabelType label_type, std::size_t rows,
                Outputs outputs = Outputs::kProbabilities);

  // With blocks of this many rows, a part's probabilities take a few megabytes.
  std::size_t block_rows() const;
  // Finishes the last block, and starts on the sum's rows from `begin` to `end`.
  void StartBlock(std::size_t begin, std::size_t end);
  // Adds to each row of the block, with its weight, the rows of `part` from `first_row` on.
  void Add(const Predictions& part, std::size_t first_row, std::span<const double> weights);
  // Scales the block's rows to sum to 1, and returns them. The caller may still change them.
  MatrixView<double> FinishBlock();
  Predictions Finish();

 private:
  // These are the block's columns in a regression.
  enum Moment : std::uint8_t { kWeight, kValue, kSpread, kMoments };

  Predictions sum_;
  Dictionary columns_;
  std::vector<double> scratch_;  // The block, if the probabilities are not kept.
  MatrixView<double> block_;
  std::size_t begin_ = 0;
  bool scaled_ = false;
};

}  // namespace poolwise
