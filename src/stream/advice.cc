#include "stream/advice.h"

#include "model/parts.h"
#include "model/prediction_sum.h"

namespace poolwise {
namespace {

std::vector<std::string> AllClasses(std::span<const Predictions> parts) {
  Dictionary all;
  for (const Predictions& part : parts) {
    for (const std::string& name : part.classes) all.Add(name);
  }
  return all.levels();
}

Predictions PredictPiece(const Piece& piece, const Table& rows,
                         const std::vector<std::string>& recalled_classes, const Context& context) {
  const Advice& advice = piece.advice;
  std::array<Predictions, Advice::kExperts> votes = {piece.blend->Predict(rows, {}, context)};
  if (advice.weights[Advice::kBlend] == 1) return votes.front();
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (advice.models[i]) votes[i] = PredictQuietly(*advice.models[i], rows, context);
  }
  Predictions& recalled = votes[Advice::kRecall];
  recalled.classes = recalled_classes;
  recalled.probabilities.resize(rows.rows() * recalled_classes.size());
  for (std::size_t row = 0; row < piece.recalled.size(); ++row)
    std::ranges::copy(piece.recalled[row], &recalled.probabilities[row * recalled_classes.size()]);

  PredictionSum sum(AllClasses(votes), votes.front().label_type, rows.rows());
  sum.StartBlock(0, rows.rows());
  for (std::size_t i = 0; i < votes.size(); ++i)
    sum.Add(votes[i], 0, std::vector(rows.rows(), advice.weights[i]));
  Predictions mixed = sum.Finish();
  mixed.filled = votes.front().filled;
  return mixed;
}

}  // namespace

Predictions PredictQuietly(const Model& model, const Table& rows, const Context& context) {
  EncodingTally ignored;
  return Predict(model.parts(), rows, ignored, Context(context, 0));
}

Predictions PredictPieces(std::span<const Piece> pieces, const Table& rows,
                          const std::vector<std::string>& recalled_classes, LabelType label_type,
                          const Context& context) {
  std::vector<Predictions> parts(pieces.size());
  context.For(pieces.size(), [&](std::size_t k) {
    parts[k] = PredictPiece(pieces[k], rows.Slice(pieces[k].begin, pieces[k].end), recalled_classes,
                            context);
  });
  PredictionSum sum(AllClasses(parts), label_type, rows.rows());
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    sum.StartBlock(pieces[k].begin, pieces[k].end);
    sum.Add(parts[k], 0, std::vector(parts[k].rows(), 1.0));
  }
  Predictions predictions = sum.Finish();
  for (const Predictions& part : parts) {
    predictions.filled.missing += part.filled.missing;
    predictions.filled.unseen += part.filled.unseen;
  }
  return predictions;
}

Predictions Scatter(Predictions predictions, const Indices& places, std::size_t total) {
  if (places.size() == total) return predictions;
  const std::size_t classes = predictions.classes.size();
  Predictions scattered{predictions.classes, Indices(total), std::vector<double>(total * classes),
                        predictions.filled, predictions.label_type};
  for (std::size_t i = 0; i < places.size(); ++i) {
    scattered.labels[places[i]] = predictions.labels[i];
    std::ranges::copy(predictions.probabilities_of(i),
                      scattered.probabilities.data() + places[i] * classes);
  }
  return scattered;
}

}  // namespace poolwise
