#include "model/prediction_sum.h"

#include "table/labels.h"

namespace poolwise {

Predictions Predictions::Slice(std::size_t begin, std::size_t end) const {
  const std::size_t width = probabilities.empty() ? 0 : classes.size();
  return {
      .classes = classes,
      .labels = {labels.data() + begin, labels.data() + end},
      .probabilities = {probabilities.data() + begin * width, probabilities.data() + end * width},
      .label_type = label_type,
      .set_floors = set_floors.empty()
                        ? set_floors
                        : std::vector(set_floors.data() + begin, set_floors.data() + end)};
}

void ChooseLabels(Predictions& predictions) {
  for (std::size_t row = 0; row < predictions.rows(); ++row)
    predictions.labels[row] = ArgMax(predictions.probabilities_of(row));
}

PredictionSum::PredictionSum(std::vector<std::string> classes, LabelType label_type,
                             std::size_t rows, Outputs outputs)
    : sum_{.classes = std::move(classes), .labels = Indices(rows), .label_type = label_type} {
  SortClasses(sum_.classes, label_type);
  columns_ = Dictionary(sum_.classes);
  if (outputs == Outputs::kProbabilities) sum_.probabilities.resize(rows * sum_.classes.size());
}

std::size_t PredictionSum::block_rows() const {
  constexpr std::size_t kBlockCells = std::size_t{1} << 19U;
  // A multiple of every tile's rows, so that no block but the last has a ragged end.
  constexpr std::size_t kRowStep = 512;
  return RoundUp(kBlockCells / (sum_.classes.size() + 1) + 1, kRowStep);
}

MatrixView<double> PredictionSum::FinishBlock() {
  for (std::size_t row = 0; row < block_.rows() && !scaled_; ++row) {
    if (Sum(block_[row]) > 0) Normalize(block_[row]);
  }
  scaled_ = true;
  return block_;
}

void PredictionSum::StartBlock(std::size_t begin, std::size_t end) {
  FinishBlock();
  for (std::size_t row = 0; row < block_.rows(); ++row)
    sum_.labels[begin_ + row] = ArgMax(block_[row]);
  scaled_ = false;
  const std::size_t classes = sum_.classes.size();
  const bool kept = !sum_.probabilities.empty();
  if (!kept) scratch_.assign((end - begin) * classes, 0);
  block_ = {kept ? sum_.probabilities.data() + begin * classes : scratch_.data(), end - begin,
            classes};
  begin_ = begin;
}

void PredictionSum::Add(const Predictions& part, std::size_t first_row,
                        std::span<const double> weights) {
  const auto columns =
      Map(part.classes, [&](const std::string& name) { return columns_.Find(name); });
  for (std::size_t row = 0; row < block_.rows(); ++row) {
    const std::span<const double> probabilities = part.probabilities_of(first_row + row);
    for (std::size_t c = 0; c < columns.size(); ++c)
      block_[row][columns[c]] += weights[row] * probabilities[c];
  }
}

Predictions PredictionSum::Finish() {
  StartBlock(0, 0);
  return std::move(sum_);
}

}  // namespace poolwise
