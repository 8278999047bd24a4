#include "model/prediction_sum.h"

#include "table/cells.h"

namespace poolwise {

void ChooseLabels(Predictions& predictions) {
  for (std::size_t row = 0; row < predictions.rows(); ++row)
    predictions.labels[row] = ArgMax(predictions.probabilities_of(row));
}

PredictionSum::PredictionSum(std::span<const Predictions> parts, std::size_t rows,
                             const std::vector<std::string>& more) {
  Dictionary all(more);
  for (const Predictions& part : parts) {
    for (const std::string& name : part.classes) all.Add(name);
  }
  sum_.classes = all.levels();
  SortNaturally(sum_.classes);
  columns_ = Dictionary(sum_.classes);
  sum_.labels.resize(rows);
  sum_.probabilities.resize(rows * sum_.classes.size());
}

Predictions PredictionSum::Finish() {
  for (std::size_t row = 0; row < sum_.rows(); ++row) {
    const auto own =
        std::span(sum_.probabilities).subspan(row * sum_.classes.size(), sum_.classes.size());
    if (Sum(own) > 0) Normalize(own);
  }
  ChooseLabels(sum_);
  return std::move(sum_);
}

}  // namespace poolwise
