#include "predict/known_labels.h"

#include "adapt/coordinates.h"
#include "adapt/few_labels.h"
#include "base/fail.h"
#include "poolwise/pool.h"
#include "rank/query.h"
#include "table/amounts.h"
#include "table/labels.h"

namespace poolwise {
namespace {

// The correction's time is cubic in the labels that it is fitted to. With more than this many,
// retraining is the better remedy anyway.
constexpr std::size_t kMaxFittedLabels = 256;

Indices AtMost(std::size_t count, const Indices& rows) {
  return Gather(rows, Random(0).Sample(rows.size(), count));
}

// Places a batch's rows in coordinates of its own, so that it needs nothing of the pool's fit.
class BatchPoints {
 public:
  BatchPoints(const Table& rows, const Predictions& predictions, const Context& context)
      : rows_(rows),
        predictions_(predictions),
        coordinates_(Coordinates::Fit(SpreadOfRows(rows, kScaleRows), context)),
        kernel_(PointsOf(SpreadOfRows(rows, kWidthRows))) {}

  const BatchKernel& kernel() const { return kernel_; }

  PredictedPoints Take(const Indices& places) const {
    Probabilities probabilities(places.size(), predictions_.classes.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
      std::ranges::transform(predictions_.probabilities_of(places[i]), probabilities[i].begin(),
                             [](double p) { return static_cast<float>(p); });
    }
    return {PointsOf(rows_.Take(places)), std::move(probabilities)};
  }

 private:
  static constexpr std::size_t kScaleRows = 2000;
  static constexpr std::size_t kWidthRows = 256;

  // Rows that are too wide for coordinates all share one point, and differ only by their
  // predictions.
  Points PointsOf(const Table& rows) const {
    return coordinates_ ? coordinates_->Of(rows) : Points(rows.rows(), 1);
  }

  const Table& rows_;
  const Predictions& predictions_;
  std::optional<Coordinates> coordinates_;
  BatchKernel kernel_;
};

void AddNewClasses(const Factor& labels, Predictions& predictions, const Context& context) {
  std::vector<std::string> classes = predictions.classes;
  for (const std::string& label : labels.values) {
    if (Contains(classes, label)) continue;
    if (predictions.label_type == LabelType::kBoolean ||
        (predictions.label_type != LabelType::kText && !ParseNumber(label))) {
      Fail<DataError>("the known label {} is not like the pool's classes, which are {}.",
                      Quoted(label), QuotedList(predictions.classes));
    }
    context.Notice(
        fmt::format("the known label {} is not one of the pool's classes, {}, so it is "
                    "taken for a new class",
                    Quoted(label), QuotedList(predictions.classes)));
    classes.push_back(label);
  }
  if (classes.size() == predictions.classes.size()) return;
  RequireClasses(classes, "the known labels");
  SortClasses(classes, predictions.label_type);
  const auto columns = Map(predictions.classes, [&](auto& name) { return IndexOf(classes, name); });
  std::vector<double> widened(predictions.rows() * classes.size());
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    for (std::size_t c = 0; c < columns.size(); ++c)
      widened[row * classes.size() + columns[c]] = predictions.probabilities_of(row)[c];
  }
  predictions.classes = std::move(classes);
  predictions.probabilities = std::move(widened);
}

}  // namespace

void UseKnownLabels(const Table& rows, const Column& known, const DecisionRule& rule,
                    Predictions& predictions, const Context& context) {
  const Indices labelled =
      Where(known.size(), [&](std::size_t row) { return !known.missing(row); });
  if (labelled.empty()) return;
  const Factor labels(known);
  AddNewClasses(labels, predictions, context);
  const auto columns =
      Map(labels.values, [&](auto& name) { return IndexOf(predictions.classes, name); });
  const BatchPoints batch(rows, predictions, context);
  const Indices fitted = AtMost(kMaxFittedLabels, labelled);
  const LabelCorrection correction(batch.kernel(), batch.Take(fitted),
                                   Gather(columns, Gather(labels.codes, fitted)), context);

  constexpr std::size_t kRowsPerTask = 256;
  const MatrixView<double> probabilities(predictions.probabilities.data(), predictions.rows(),
                                         predictions.classes.size());
  context.ForBlocks(rows.rows(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const Probabilities corrected =
        correction.Apply(batch.Take(Map(Iota(end - begin), [&](auto i) { return begin + i; })));
    for (std::size_t row = begin; row < end; ++row) {
      std::ranges::copy(corrected[row - begin], probabilities[row].begin());
      Normalize(probabilities[row]);
    }
  });
  for (const std::size_t row : labelled) {
    std::ranges::fill(probabilities[row], 0);
    probabilities[row][columns[labels.codes[row]]] = 1;
    if (!predictions.set_floors.empty()) predictions.set_floors[row] = 1;
  }
  rule.Apply(predictions);
}

Indices SuggestRows(const Table& rows, const std::optional<Column>& known,
                    const Predictions& predictions, std::size_t count, const Context& context) {
  const auto is_known = [&](std::size_t row) { return known && !known->missing(row); };
  const Indices candidates =
      AtMost(SuggestOptions::kMaxRows, Where(rows.rows(), std::not_fn(is_known)));
  if (candidates.empty()) return {};
  const BatchPoints batch(rows, predictions, context);
  const Indices labelled = AtMost(kMaxFittedLabels, Where(rows.rows(), is_known));
  return Gather(candidates, WorthLabelling(batch.kernel(), batch.Take(candidates),
                                           batch.Take(labelled).points, count, context));
}

}  // namespace poolwise
