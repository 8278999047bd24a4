#include "stream/advice.h"

#include "model/parts.h"
#include "model/prediction_sum.h"

namespace poolwise {
namespace {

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
  recalled.probabilities.resize(piece.recalled.size() * recalled_classes.size());
  for (std::size_t row = 0; row < piece.recalled.size(); ++row)
    std::ranges::copy(piece.recalled[row], &recalled.probabilities[row * recalled_classes.size()]);

  PredictionSum sum(votes, rows.rows());
  for (std::size_t i = 0; i < votes.size(); ++i)
    sum.Add(votes[i], [&](std::size_t row) { return std::pair(row, advice.weights[i]); });
  Predictions mixed = sum.Finish();
  mixed.filled = votes.front().filled;
  return mixed;
}

}  // namespace

Predictions PredictQuietly(const Model& model, const Table& rows, const Context& context) {
  EncodingTally ignored;
  return Predict(model.parts(), rows, ignored, Context(context, 0));
}

Predictions PredictPieces(std::span<const Piece> pieces, const Table& rows, const Indices& places,
                          std::size_t total, const std::vector<std::string>& recalled_classes,
                          const Context& context) {
  std::vector<Predictions> parts(pieces.size());
  context.For(pieces.size(), [&](std::size_t k) {
    parts[k] = PredictPiece(pieces[k], rows.Slice(pieces[k].begin, pieces[k].end), recalled_classes,
                            context);
  });
  PredictionSum sum(parts, total);
  for (std::size_t k = 0; k < pieces.size(); ++k) {
    sum.Add(parts[k],
            [&](std::size_t row) { return std::pair(places[pieces[k].begin + row], 1.0); });
  }
  Predictions predictions = sum.Finish();
  for (const Predictions& part : parts) {
    predictions.filled.missing += part.filled.missing;
    predictions.filled.unseen += part.filled.unseen;
  }
  return predictions;
}

}  // namespace poolwise
