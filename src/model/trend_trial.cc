#include "model/trend_trial.h"

#include <cmath>

#include "model/parts.h"
#include "table/labels.h"

namespace poolwise {
namespace {

constexpr std::size_t kMinRows = 40;
constexpr std::size_t kMaxRows = 20'000;
constexpr double kEarlierShare = 0.8;

std::vector<double> Losses(Dataset earlier, const Dataset& later, std::size_t width,
                           const Context& context) {
  const auto narrowed = [&](const Table& table) {
    return Table(Gather(table.columns(), Iota(width)), table.source(), false);
  };
  earlier.features = narrowed(earlier.features);
  earlier.schema = Dataset(earlier.features).schema;
  const TrainOptions options = TrainOptions::Fast();
  const Model model =
      Training(earlier, options, context, Training::Columns::kReady).Fit(options, context);
  EncodingTally unused;
  const Predictions predictions = Predict(model.parts(), narrowed(later.features), unused, context);
  return Map(Iota(predictions.rows()), [&](std::size_t row) {
    constexpr double kFloor = 1e-4;
    if (predictions.regresses()) {
      const TargetScale& scale = model.parts().scale;
      return std::pow(
          scale.Standardize(predictions.values[row]) - scale.Standardize(later.labels->number(row)),
          2);
    }
    const std::size_t label = IndexOf(predictions.classes, later.labels->text(row));
    const double probability =
        label < predictions.classes.size() ? predictions.probabilities_of(row)[label] : 0;
    return -std::log(std::max(probability, kFloor));
  });
}

}  // namespace

bool TrendsHelp(const Dataset& data, std::size_t count, const Column& dates,
                const Context& context) {
  Indices rows = Random(0).Sample(dates.size(), kMaxRows);
  std::erase_if(rows, [&](std::size_t row) { return dates.missing(row); });
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return dates.number(row); });
  if (rows.size() < kMinRows) return false;
  const auto cut = static_cast<std::size_t>(kEarlierShare * static_cast<double>(rows.size()));
  const Dataset earlier = data.Take(std::span(rows).first(cut));
  const Dataset later = data.Take(std::span(rows).subspan(cut));

  Runtime quiet = context.runtime();
  quiet.notice = nullptr;
  quiet.progress = nullptr;
  const Context trial(quiet);
  const std::size_t width = data.features.columns().size();
  std::vector<double> gains = Losses(earlier, later, width - count, trial);
  std::ranges::transform(gains, Losses(earlier, later, width, trial), gains.begin(),
                         std::minus<>());
  // The gain must exceed its standard error.
  const double total = Sum(gains);
  return total > std::sqrt(std::max(
                     Dot(gains, gains) - total * total / static_cast<double>(gains.size()), 0.0));
}

}  // namespace poolwise
