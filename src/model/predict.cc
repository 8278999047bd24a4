#include <algorithm>

#include "base/fail.h"
#include "ensemble/classifiers.h"
#include "model/parts.h"
#include "model/prediction_sum.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Encodes and scores a block at a time, so that no copy of the whole batch is ever made.
void ForEachBlock(
    const Model::Parts& model, const Scorer& scorer, const Table& batch, EncodingTally& tally,
    const Context& context,
    const std::function<void(std::size_t, std::size_t, const Matrix<float>&)>& visit) {
  const Table table = Conform(model.schema, batch);
  context.ForBlocks(table.rows(), Block::kRows, [&](std::size_t begin, std::size_t end) {
    Matrix<float> rows(end - begin, model.encoder.width());
    model.encoder.Encode(table, begin, rows.view(), tally);
    visit(begin, end, scorer.Score(Block(rows)));
    context.Advance(static_cast<double>(end - begin) / static_cast<double>(table.rows()));
  });
}

}  // namespace

Predictions Predict(const Model::Parts& model, const Table& batch, EncodingTally& tally,
                    const Context& context) {
  Predictions predictions{model.classes, Indices(batch.rows())};
  predictions.probabilities.resize(batch.rows() * model.classes.size());
  const MatrixView<double> out(predictions.probabilities.data(), batch.rows(),
                               model.classes.size());
  ForEachBlock(model, *model.classifier, batch, tally, context,
               [&](std::size_t begin, std::size_t end, const Matrix<float>& scores) {
                 for (std::size_t row = begin; row < end; ++row) {
                   for (std::size_t k = 0; k < scores.rows(); ++k)
                     out[row][model.learned[k]] = scores[k][row - begin];
                   Normalize(out[row]);
                 }
               });
  ChooseLabels(predictions);
  predictions.filled = tally.Total();
  return predictions;
}

Predictions Model::Predict(const Table& batch, const Runtime& runtime) const {
  const Context context(runtime);
  EncodingTally tally;
  Predictions predictions = poolwise::Predict(*parts_, batch, tally, context);
  tally.Report(context);
  return predictions;
}

std::vector<double> Model::PairScores(const Table& batch, const Runtime& runtime) const {
  const auto* panel = dynamic_cast<const Panel*>(parts_->classifier.get());
  if (panel == nullptr || panel->members().size() != 1) {
    Fail<OptionError>("only an ovo or ovr model of two or more classes has pair scores");
  }
  const Scorer& scorer = *panel->members().front().scorer;
  std::vector<double> values(batch.rows() * scorer.outputs());
  const MatrixView<double> out(values.data(), batch.rows(), scorer.outputs());
  EncodingTally tally;
  ForEachBlock(*parts_, scorer, batch, tally, Context(runtime),
               [&](std::size_t begin, std::size_t end, const Matrix<float>& scores) {
                 for (std::size_t row = begin; row < end; ++row) {
                   for (std::size_t k = 0; k < scores.rows(); ++k)
                     out[row][k] = scores[k][row - begin];
                 }
               });
  return values;
}

const Schema& Model::schema() const { return parts_->schema; }
const std::vector<std::string>& Model::classes() const { return parts_->classes; }
LabelType Model::label_type() const { return parts_->label_type; }
const TrainSummary& Model::summary() const { return parts_->summary; }

}  // namespace poolwise
