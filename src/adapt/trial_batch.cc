#include "adapt/trial_batch.h"

#include <cmath>

#include "adapt/class_shares.h"

namespace poolwise {

Probabilities TrialBatch::Tilted(Probabilities predicted) const {
  return Reweighted(std::move(predicted), class_costs);
}

double TrialBatch::Loss(const Probabilities& predicted) const {
  const Probabilities tilted = Tilted(predicted);
  double loss = 0;
  for (std::size_t row = 0; row < labels.size(); ++row)
    loss -= row_weights[row] * std::log(tilted[row][labels[row]] + kLossFloor);
  return loss;
}

double TrialBatch::Accuracy(const Probabilities& predicted) const {
  const Indices right =
      Where(labels.size(), [&](std::size_t row) { return ArgMax(predicted[row]) == labels[row]; });
  return static_cast<double>(right.size()) / static_cast<double>(labels.size());
}

TrialScores TrialScores::Of(std::span<const TrialBatch> batches,
                            std::span<const Probabilities> adapted) {
  const auto mean = [&](bool skewed, bool corrected) {
    double sum = 0;
    double total = 0;
    for (std::size_t b = 0; b < batches.size(); ++b) {
      if (batches[b].skewed != skewed) continue;
      sum += batches[b].weight * batches[b].Accuracy(corrected ? adapted[b] : batches[b].blended);
      total += batches[b].weight;
    }
    return sum / total;
  };
  const auto outlook = [&](bool corrected) {
    std::vector<Outlook::Outcome> outcomes;
    std::vector<float> own_class;
    for (std::size_t b = 0; b < batches.size(); ++b) {
      const TrialBatch& batch = batches[b];
      if (batch.skewed) continue;
      const Probabilities& predicted = corrected ? adapted[b] : batch.blended;
      const bool whole = outcomes.empty() || outcomes.back().domain != batch.domain;
      double confidence = 0;
      for (std::size_t row = 0; row < predicted.rows(); ++row) {
        confidence += std::ranges::max(predicted[row]) / static_cast<double>(predicted.rows());
        if (whole) own_class.push_back(predicted[row][batch.labels[row]]);
      }
      outcomes.push_back(
          {batch.domain, batch.weight, predicted.rows(), confidence, batch.Accuracy(predicted)});
    }
    return Outlook(outcomes, own_class);
  };
  return {mean(false, false), mean(false, true), mean(true, false),
          mean(true, true),   outlook(false),    outlook(true)};
}

}  // namespace poolwise
