#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/key_index.h"
#include "base/matrix.h"
#include "poolwise/table.h"

namespace poolwise {

// The stored form of linear scores. A term is a word or a dimension, and is known by its key.
struct TermWeights {
  // Adds the terms of one cell.
  class Sum {
   public:
    explicit Sum(const TermWeights& weights) : weights_(weights), sums_(weights.rows.columns()) {}

    // Returns false for a term that has no weights.
    bool Add(std::uint64_t key, float value = 1) {
      const std::uint32_t term = weights_.keys.Find(key);
      if (term == KeyIndex::kAbsent) return false;
      const std::span<const float> own = weights_.rows[term];
      sums_[0] += value * value * own[0];
      for (std::size_t k = 1; k < sums_.size(); ++k) sums_[k] += value * own[k];
      return true;
    }
    // Writes the scores, and starts the next cell.
    void Finish(std::span<float> scores);

   private:
    const TermWeights& weights_;
    std::vector<float> sums_;
  };

  TermWeights() = default;
  explicit TermWeights(const Record& record);
  Record Save() const;

  // Returns the scores of a column's rows. Each thread calls `make_reader` for a function that adds
  // the terms of a level. A missing cell has none.
  using Reader = std::function<void(const std::string& level, Sum& sum)>;
  std::vector<Column> Score(const Column& given, const std::function<Reader()>& make_reader,
                            const Context& context) const;

  KeyIndex keys;
  // Each term has its part in the square of a cell's length, and then a weight for each score.
  Matrix<float> rows;
  std::vector<float> biases;
  bool normalized = true;  // The sums are divided by the cell's length.
};

}  // namespace poolwise
