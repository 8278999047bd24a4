#include "predict/known_labels.h"

#include <ranges>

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

constexpr std::size_t kCorrectedRowsPerTask = 256;

Indices Between(std::size_t begin, std::size_t end) {
  return {std::from_range, std::views::iota(begin, end)};
}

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
    return {At(places), std::move(probabilities)};
  }
  Points At(const Indices& places) const { return PointsOf(rows_.Take(places)); }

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

  const MatrixView<double> probabilities(predictions.probabilities.data(), predictions.rows(),
                                         predictions.classes.size());
  context.ForBlocks(rows.rows(), kCorrectedRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const Probabilities corrected = correction.Apply(batch.Take(Between(begin, end)));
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

void UseKnownTargets(const Table& rows, const Column& known, const ValueRule& rule,
                     Predictions& predictions, const Context& context) {
  const Indices labelled =
      Where(known.size(), [&](std::size_t row) { return !known.missing(row); });
  if (labelled.empty()) return;
  const Indices fitted = AtMost(kMaxFittedLabels, labelled);
  auto errors =
      Map(fitted, [&](std::size_t row) { return known.number(row) - predictions.values[row]; });
  // Another tool's model has no spreads, so the errors themselves then give the unit.
  std::vector<double> spreads = Gather(predictions.spreads, fitted);
  if (std::ranges::min(spreads) == 0)
    spreads.assign(fitted.size(),
                   std::sqrt(Dot(errors, errors) / static_cast<double>(errors.size())));
  if (const double unit = Mean(spreads); unit > 0) {
    const BatchPoints batch(rows, predictions, context);
    const auto take = [&](const Indices& places) {
      return ValueCorrection::Rows{batch.At(places), Map(places, [&](std::size_t row) {
                                     return predictions.values[row] / unit;
                                   })};
    };
    for (double& error : errors) error /= unit;
    const ValueCorrection correction(
        batch.kernel(), take(fitted), errors,
        Map(spreads, [&](double spread) { return std::pow(spread / unit, 2); }));
    context.ForBlocks(rows.rows(), kCorrectedRowsPerTask, [&](std::size_t begin, std::size_t end) {
      for (const double step : correction.Apply(take(Between(begin, end))))
        predictions.values[begin++] += unit * step;
    });
  }
  rule.Bound(predictions);
  for (const std::size_t row : labelled) {
    predictions.values[row] = known.number(row);
    predictions.spreads[row] = 0;
    if (!predictions.lows.empty())
      predictions.lows[row] = predictions.highs[row] = known.number(row);
  }
}

Indices SuggestRows(const Table& rows, const std::optional<Column>& known,
                    const Predictions& predictions, std::size_t count, const Context& context) {
  const auto is_known = [&](std::size_t row) { return known && !known->missing(row); };
  const Indices candidates =
      AtMost(SuggestOptions::kMaxRows, Where(rows.rows(), std::not_fn(is_known)));
  if (candidates.empty()) return {};
  const BatchPoints batch(rows, predictions, context);
  const Indices labelled = AtMost(kMaxFittedLabels, Where(rows.rows(), is_known));
  const auto doubt = [&](std::size_t row) {
    // A row that the pool is sure of still counts this much, since under shift it may be wrong.
    constexpr double kDoubtOfSureRow = 0.05;
    if (predictions.regresses())
      return predictions.spreads[row] + std::numeric_limits<double>::min();
    return 1 + kDoubtOfSureRow - std::ranges::max(predictions.probabilities_of(row));
  };
  return Gather(candidates,
                WorthLabelling(batch.kernel(), batch.At(candidates), Map(candidates, doubt),
                               batch.At(labelled), count, context));
}

}  // namespace poolwise
