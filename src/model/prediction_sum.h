#pragma once

#include <span>

#include "base/sequence.h"
#include "poolwise/model.h"
#include "table/builder.h"

namespace poolwise {

// Sets each row's label to its likeliest class.
void ChooseLabels(Predictions& predictions);

// A weighted sum of predictions whose classes differ. Classes are aligned by name.
class PredictionSum {
 public:
  // The classes are those of `parts` and `more`, in natural order.
  PredictionSum(std::span<const Predictions> parts, std::size_t rows,
                const std::vector<std::string>& more = {});

  // `place` gives each row of `part` its row of the sum, and its weight.
  template <typename Place>
  void Add(const Predictions& part, Place place) {
    const auto columns =
        Map(part.classes, [&](const std::string& name) { return columns_.Find(name); });
    for (std::size_t row = 0; row * columns.size() < part.probabilities.size(); ++row) {
      const auto [target, weight] = place(row);
      double* sums = &sum_.probabilities[target * sum_.classes.size()];
      for (std::size_t c = 0; c < columns.size(); ++c)
        sums[columns[c]] += weight * part.probabilities_of(row)[c];
    }
  }
  // Rows that got no weight stay all zeros.
  Predictions Finish();

 private:
  Predictions sum_;
  Dictionary columns_;
};

}  // namespace poolwise
