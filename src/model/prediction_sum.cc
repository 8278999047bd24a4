#include "model/prediction_sum.h"

#include "table/labels.h"

namespace poolwise {

Predictions Predictions::Slice(std::size_t begin, std::size_t end) const {
  const auto part = [&]<typename T>(const std::vector<T>& all, std::size_t width = 1) {
    return all.empty() ? all : std::vector(all.data() + begin * width, all.data() + end * width);
  };
  return {.classes = classes,
          .labels = part(labels),
          .probabilities = part(probabilities, classes.size()),
          .label_type = label_type,
          .set_floors = part(set_floors),
          .values = part(values),
          .spreads = part(spreads),
          .lows = part(lows),
          .highs = part(highs)};
}

void ChooseLabels(Predictions& predictions) {
  for (std::size_t row = 0; row < predictions.rows(); ++row)
    predictions.labels[row] = ArgMax(predictions.probabilities_of(row));
}

PredictionSum::PredictionSum(std::vector<std::string> classes, LabelType label_type,
                             std::size_t rows, Outputs outputs)
    : sum_{.classes = std::move(classes), .labels = Indices(rows), .label_type = label_type} {
  if (sum_.regresses()) {
    sum_.labels.clear();
    sum_.values.resize(rows, std::nan(""));
    if (outputs == Outputs::kProbabilities) sum_.spreads = sum_.values;
  }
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
  if (!sum_.regresses()) FinishBlock();
  for (std::size_t row = 0; row < block_.rows(); ++row) {
    const std::span<const double> own = block_[row];
    if (!sum_.regresses()) {
      sum_.labels[begin_ + row] = ArgMax(own);
      continue;
    }
    sum_.values[begin_ + row] = own[kValue] / own[kWeight];
    if (!sum_.spreads.empty()) sum_.spreads[begin_ + row] = own[kSpread] / own[kWeight];
  }
  scaled_ = false;
  const std::size_t classes = sum_.regresses() ? std::size_t{kMoments} : sum_.classes.size();
  const bool kept = !sum_.probabilities.empty();
  if (!kept) scratch_.assign((end - begin) * classes, 0);
  block_ = {kept ? sum_.probabilities.data() + begin * classes : scratch_.data(), end - begin,
            classes};
  begin_ = begin;
}

void PredictionSum::Add(const Predictions& part, std::size_t first_row,
                        std::span<const double> weights) {
  for (std::size_t row = 0; row < block_.rows() && !part.values.empty(); ++row) {
    block_[row][kWeight] += weights[row];
    block_[row][kValue] += weights[row] * part.values[first_row + row];
    if (!part.spreads.empty()) block_[row][kSpread] += weights[row] * part.spreads[first_row + row];
  }
  if (sum_.regresses()) return;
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
