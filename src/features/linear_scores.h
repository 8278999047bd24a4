// Sparse rows have too many features for the learners, so linear models sum them up in a few
// scores.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/context.h"
#include "base/matrix.h"
#include "features/folded_labels.h"
#include "table/vectors.h"

namespace poolwise {

struct SparseProblem {
  std::size_t features;
  // Puts a row's entries in an empty list. Rows should have a length of about 1, and a feature may
  // repeat.
  std::function<void(std::size_t row, std::vector<VectorEntry>& entries)> read;
};

struct LinearScores {
  // It has a row for each score, with a weight for each feature and then the bias.
  Matrix<float> weights;
  // Each training row's scores come from the models that did not see its fold.
  std::vector<Column> columns;
};

// Fits support vector machines that tell each class from the rest, and keeps the scores that go
// with the labels beyond chance. It may keep none.
LinearScores FitLinearScores(const SparseProblem& problem, const FoldedLabels& labels,
                             const Context& context);

// Returns how many features a model of these labels can afford.
std::size_t MaxLinearFeatures(const FoldedLabels& labels);

}  // namespace poolwise
