#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/context.h"
#include "features/linear_scores.h"
#include "features/term_weights.h"

namespace poolwise {

// Holds a column of training texts as TF-IDF rows of length 1, in which a term counts once.
//
// A text is kept as its words and pairs, and each word's pieces are kept once for all the texts.
// The rows would take about five times the memory.
class Corpus {
 public:
  // The features are the terms of at least two rows, and the most frequent if there are too many.
  Corpus(const Column& texts, std::size_t max_features, const Context& context);

  // The problem refers to this corpus.
  SparseProblem AsProblem() const;
  // Folds the weights of each word's pieces into its own.
  TermWeights Compile(const Matrix<float>& weights) const;

 private:
  // Lists of different lengths, one after another.
  template <typename T>
  struct Lists {
    std::span<const T> operator[](std::size_t i) const {
      return std::span(items).subspan(starts[i], starts[i + 1] - starts[i]);
    }
    void EndList() { starts.push_back(items.size()); }
    std::size_t size() const { return starts.size() - 1; }

    std::vector<T> items;
    Indices starts = {0};
  };
  struct Counts;

  Counts Count(const Context& context);
  void ChooseFeatures(const Counts& counts, std::size_t max_features);

  Column texts_;
  Lists<std::uint32_t> terms_;  // It has the terms of each level.
  Lists<VectorEntry> entries_;  // It has the features of each term: its own, and its pieces'.
  std::vector<float> scales_;   // These give each level a length of 1.
  // The terms that are features come first, and have these keys.
  std::vector<std::uint64_t> keys_;
};

}  // namespace poolwise
