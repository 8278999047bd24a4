#include "stream/experts.h"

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

Predictions PredictSegment(const Segment& segment, const Table& rows,
                           const std::vector<std::string>& neighbor_classes,
                           const Context& context) {
  const Experts& experts = segment.experts;
  std::array<Predictions, Experts::kCount> votes = {
      segment.blend->Predict(rows, {}, context, OutputsOf(segment.blend->snapshot().label_type()))};
  if (experts.weights[Experts::kBlend] == 1) return votes.front();
  for (std::size_t i = 0; i < votes.size(); ++i) {
    if (experts.models[i]) votes[i] = PredictQuietly(*experts.models[i], rows, context);
  }
  Predictions& neighbor_votes = votes[Experts::kNeighbors];
  neighbor_votes.classes = neighbor_classes;
  neighbor_votes.probabilities.resize(rows.rows() * neighbor_classes.size());
  for (std::size_t row = 0; row < segment.neighbor_votes.size(); ++row)
    std::ranges::copy(segment.neighbor_votes[row],
                      &neighbor_votes.probabilities[row * neighbor_classes.size()]);

  PredictionSum sum(AllClasses(votes), votes.front().label_type, rows.rows(),
                    OutputsOf(votes.front().label_type));
  sum.StartBlock(0, rows.rows());
  for (std::size_t i = 0; i < votes.size(); ++i)
    sum.Add(votes[i], 0, std::vector(rows.rows(), experts.weights[i]));
  Predictions mixed = sum.Finish();
  if (!mixed.regresses()) segment.blend->rule().Apply(mixed);
  mixed.filled = votes.front().filled;
  return mixed;
}

}  // namespace

Predictions PredictSegments(std::span<const Segment> segments, const Table& rows,
                            const std::vector<std::string>& neighbor_classes, LabelType label_type,
                            const Context& context) {
  std::vector<Predictions> parts(segments.size());
  context.For(segments.size(), [&](std::size_t k) {
    parts[k] = PredictSegment(segments[k], rows.Slice(segments[k].begin, segments[k].end),
                              neighbor_classes, context);
  });
  PredictionSum sum(AllClasses(parts), label_type, rows.rows(), OutputsOf(label_type));
  for (std::size_t k = 0; k < segments.size(); ++k) {
    sum.StartBlock(segments[k].begin, segments[k].end);
    sum.Add(parts[k], 0, std::vector(parts[k].rows(), 1.0));
  }
  Predictions predictions = sum.Finish();
  const Dictionary columns(predictions.classes);
  for (std::size_t k = 0; k < segments.size(); ++k) {
    predictions.filled.Add(parts[k].filled);
    // Each segment's rule has chosen its labels, which need not be the likeliest.
    for (std::size_t row = 0; row < parts[k].rows() && !parts[k].classes.empty(); ++row)
      predictions.labels[segments[k].begin + row] = columns.Find(parts[k].label(row));
  }
  return predictions;
}

Predictions Scatter(Predictions predictions, const Indices& places, std::size_t total) {
  if (places.size() == total) return predictions;
  if (predictions.regresses()) {
    const std::vector<double> values =
        std::exchange(predictions.values, std::vector(total, std::nan("")));
    for (std::size_t i = 0; i < places.size(); ++i) predictions.values[places[i]] = values[i];
    return predictions;
  }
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
