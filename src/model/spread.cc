#include "model/spread.h"

#include <cmath>

#include "table/schema.h"

namespace poolwise {
namespace {

constexpr std::size_t kMaxSpreadRows = 10'000;
// Every spread gets this share of the mean error, so that none is far too small by chance.
constexpr double kFloorShare = 0.1;

// An error often grows with the prediction, so that is one more column.
Table WithOutputs(const Table& features, std::vector<double> outputs) {
  std::vector<Column> columns = features.columns();
  columns.push_back(Column::Numbers("", std::move(outputs)));
  return Table(std::move(columns), features.source(), false);
}

TrainOptions SpreadOptions(const TrainOptions& options) {
  if (options.method == Method::kBoosting || options.time_limit_seconds)
    return {.method = Method::kBoosting, .folds = 2, .seed = options.seed};
  return {.learners = {std::string(kBoosting)}, .folds = 3, .seed = options.seed};
}

}  // namespace

void FitSpread(const HeldOutTargets& rows, const TrainOptions& options, Model::Parts& model,
               const Context& context) {
  Indices scored =
      Where(rows.outputs.size(), [&](std::size_t row) { return !std::isnan(rows.outputs[row]); });
  if (scored.empty()) return;
  scored = Gather(scored, Random(options.seed).Sample(scored.size(), kMaxSpreadRows));
  const TargetScale& scale = model.scale;
  const auto outputs = Map(
      scored, [&](std::size_t row) { return scale.Standardize(scale.Restore(rows.outputs[row])); });
  const auto errors = Map(Iota(scored.size()), [&](std::size_t i) {
    return std::abs(outputs[i] - rows.targets[scored[i]]);
  });
  Dataset data(WithOutputs(rows.features.Take(scored), outputs));
  data.SetTargets(Column::Numbers("error", errors));
  data.weights = Map(scored, [&](std::size_t row) -> double { return rows.weights[row]; });

  const Runtime runtime = context.Silent();
  const Context quiet(runtime);
  const TrainOptions own = SpreadOptions(options);
  std::vector<float> misses;
  const Model sizes =
      Training(data, own, quiet, Training::Columns::kReady).Fit(own, quiet, &misses);

  // The spreads are calibrated on rows that their own model had not seen either.
  const double floor = kFloorShare * sizes.parts().scale.mean;
  const Indices judged =
      Where(misses.size(), [&](std::size_t i) { return !std::isnan(misses[i]); });
  const auto spreads =
      Map(judged, [&](std::size_t i) { return std::max(errors[i] + misses[i], 0.0) + floor; });
  const auto mean_square = [](const auto& values) {
    return Dot(values, values) / static_cast<double>(values.size());
  };
  const double factor =
      Sum(spreads) > 0 ? std::sqrt(mean_square(errors) / mean_square(spreads)) : 0;
  model.spread = {sizes, floor, factor};
  model.sets = SetCalibration(Map(Iota(judged.size()), [&](std::size_t k) {
    return SetCalibration::Conformity(errors[judged[k]], factor * spreads[k]);
  }));
}

std::vector<double> PredictSpreads(const Model::Parts& model, const Table& batch,
                                   std::span<const double> values, const Context& context) {
  // The steps may make hundreds of columns, so they take this many rows at a time.
  constexpr std::size_t kPartRows = 16'384;
  std::vector<double> spreads(values.size());
  if (!model.spread) return spreads;
  const Table table = Conform(model.schema, batch);
  const Context quiet(context, 0);
  EncodingTally ignored;
  for (std::size_t begin = 0; begin < table.rows(); begin += kPartRows) {
    const std::size_t end = std::min(table.rows(), begin + kPartRows);
    const Table part = WithOutputs(model.steps.Apply(table.Slice(begin, end), ignored, quiet),
                                   Map(values.subspan(begin, end - begin), [&](double value) {
                                     return model.scale.Standardize(value);
                                   }));
    std::ranges::transform(Predict(model.spread->sizes.parts(), part, ignored, quiet).values,
                           &spreads[begin], [&](double size) {
                             return model.scale.deviation * model.spread->factor *
                                    (size + model.spread->floor);
                           });
  }
  return spreads;
}

void SetIntervals(double reach, TargetBounds bounds, Predictions& predictions) {
  const auto ends = [&](double side) {
    return Map(Iota(predictions.rows()), [&](std::size_t row) {
      return bounds(predictions.values[row] + side * reach * predictions.spreads[row]);
    });
  };
  predictions.lows = ends(-1);
  predictions.highs = ends(1);
}

}  // namespace poolwise
