#include <algorithm>

#include "base/fail.h"
#include "ensemble/classifiers.h"
#include "model/parts.h"
#include "model/spread.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// A row of bins is small, so boosted trees alone take more rows at a time and read each tree less
// often.
constexpr std::size_t kBinnedBlockRows = 512;

// The steps make features for about this many cells at a time.
constexpr std::size_t kPartCells = std::size_t{1} << 22U;

using BlockVisitor = std::function<void(std::size_t, std::size_t, const Matrix<float>&)>;

void ScorePart(const Model::Parts& model, const Scorer& scorer, const Table& table,
               std::size_t first, EncodingTally& tally, const Context& context,
               const BlockVisitor& visit) {
  std::optional<Binner::Reader> bins;
  if (model.binner) bins.emplace(*model.binner, table);
  const bool encoded = dynamic_cast<const BoostedTrees*>(&scorer) == nullptr;
  context.ForBlocks(
      table.rows(), encoded ? Block::kRows : kBinnedBlockRows,
      [&](std::size_t begin, std::size_t end) {
        Matrix<float> rows(end - begin, encoded ? model.encoder.width() : 0);
        Matrix<std::uint8_t> codes(bins ? model.binner->width() : 0,
                                   RoundUp(end - begin, simd::kWalkRows));
        EncodingTally counted_twice;
        if (encoded) model.encoder.Encode(table, begin, rows.view(), tally);
        if (bins) bins->Read(begin, end, codes, encoded ? counted_twice : tally);
        visit(first + begin, first + end, scorer.Score(Block(rows, codes)));
        context.Advance(static_cast<double>(end - begin) / static_cast<double>(table.rows()));
      });
}

// Encodes and scores a block at a time, so that no copy of the whole batch is ever made.
void ForEachBlock(const Model::Parts& model, const Scorer& scorer, const Table& batch,
                  EncodingTally& tally, const Context& context, const BlockVisitor& visit) {
  const Table table = Conform(model.schema, batch);
  const std::size_t rows = table.rows();
  const std::size_t step =
      model.steps.empty() ? rows : DivideUp(kPartCells, model.encoder.fields().size());
  for (std::size_t begin = 0; begin < rows; begin += step) {
    const Table part = rows <= step ? table : table.Slice(begin, std::min(rows, begin + step));
    const Context share(context, static_cast<double>(part.rows()) / static_cast<double>(rows));
    ScorePart(model, scorer, model.steps.Apply(part, tally, share), begin, tally, share, visit);
  }
}

Predictions PredictValues(const Model::Parts& model, const Table& batch, EncodingTally& tally,
                          const Context& context) {
  Predictions predictions{.label_type = model.label_type,
                          .values = std::vector<double>(batch.rows())};
  ForEachBlock(model, *model.classifier, batch, tally, context,
               [&](std::size_t begin, std::size_t end, const Matrix<float>& scores) {
                 for (std::size_t row = begin; row < end; ++row)
                   predictions.values[row] = model.scale.Restore(scores[0][row - begin]);
               });
  predictions.filled = tally.Total();
  return predictions;
}

}  // namespace

Predictions Predict(const Model::Parts& model, const Table& batch, EncodingTally& tally,
                    const Context& context, Outputs outputs) {
  if (model.regresses()) return PredictValues(model, batch, tally, context);
  const std::size_t classes = model.classes.size();
  const bool kept = outputs == Outputs::kProbabilities;
  Predictions predictions{model.classes, Indices(batch.rows()),
                          std::vector<double>(kept ? batch.rows() * classes : 0)};
  ForEachBlock(model, *model.classifier, batch, tally, context,
               [&](std::size_t begin, std::size_t end, const Matrix<float>& scores) {
                 std::vector<double> scratch(kept ? 0 : classes);
                 for (std::size_t row = begin; row < end; ++row) {
                   const std::span<double> out(
                       kept ? &predictions.probabilities[row * classes] : scratch.data(), classes);
                   for (std::size_t k = 0; k < scores.rows(); ++k)
                     out[model.learned[k]] = scores[k][row - begin];
                   Normalize(out);
                   predictions.labels[row] = ArgMax(out);
                 }
               });
  predictions.filled = tally.Total();
  predictions.label_type = model.label_type;
  return predictions;
}

Predictions Model::Predict(const Table& batch, const Runtime& runtime, Outputs outputs) const {
  const Context context(runtime);
  const bool likeliest = !parts_->rule || parts_->rule->picks_likeliest();
  EncodingTally tally;
  Predictions predictions = poolwise::Predict(*parts_, batch, tally, context,
                                              likeliest ? outputs : Outputs::kProbabilities);
  if (!likeliest) parts_->rule->Apply(predictions, outputs);
  if (parts_->regresses() && outputs == Outputs::kProbabilities)
    predictions.spreads = PredictSpreads(*parts_, batch, predictions.values, context);
  tally.Report(context);
  return predictions;
}

void RequireRowsFor(double coverage, const SetCalibration& sets) {
  if (sets.rows() == 0) {
    Fail<DataError>(
        "a coverage needs rows that were held out in training. Models from release 0.1.0, from "
        "the papers' methods and from other tools have none; train one by the default method.");
  }
  if (sets.rows() < SetCalibration::RowsNeeded(coverage)) {
    Fail<DataError>("a coverage of {} needs {} held-out rows, and there are {}; ask for less.",
                    coverage, SetCalibration::RowsNeeded(coverage), sets.rows());
  }
}

Predictions Model::Decide(const Table& batch, const Decision& decision, const Runtime& runtime,
                          Outputs outputs) const {
  CheckLimits(decision);
  const DecisionRule rule = parts_->rule.value_or(DecisionRule()).With(decision, classes());
  if (!decision.coverage && rule.picks_likeliest()) return Predict(batch, runtime, outputs);
  if (decision.coverage) RequireRowsFor(*decision.coverage, parts_->sets);
  Predictions predictions = Predict(batch, runtime);
  if (parts_->regresses()) {
    SetIntervals(parts_->sets.Reach(*decision.coverage), parts_->scale.bounds, predictions);
    return predictions;
  }
  rule.Apply(predictions, decision.coverage ? Outputs::kProbabilities : outputs);
  if (decision.coverage)
    predictions.set_floors.assign(predictions.rows(), parts_->sets.Floor(*decision.coverage));
  return predictions;
}

void Model::Parts::OrderClasses() {
  const std::vector<std::string> names = Gather(classes, learned);
  SortClasses(classes, label_type);
  learned = Map(names, [&](const std::string& name) { return IndexOf(classes, name); });
}

std::vector<double> Model::PairScores(const Table& batch, const Runtime& runtime) const {
  const auto* ensemble = dynamic_cast<const BinaryEnsemble*>(parts_->classifier.get());
  if (ensemble == nullptr || ensemble->members().size() != 1) {
    Fail<OptionError>("only an ovo or ovr model of two or more classes has pair scores");
  }
  const Scorer& scorer = *ensemble->members().front().scorer;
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
