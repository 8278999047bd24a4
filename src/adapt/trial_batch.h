#pragma once

#include <span>
#include <vector>

#include "adapt/outlook.h"

namespace poolwise {

// Weights are learned by the loss -log(p + kLossFloor), where p is the true class's probability.
// The floor keeps rows that nothing predicts from deciding them, and brings it near to accuracy.
inline constexpr double kLossFloor = 0.15;

// This is a labelled batch from a domain that was left out, with the blend's answer for it.
struct TrialBatch {
  // Returns the probabilities that the loss is taken of.
  Probabilities Tilted(Probabilities predicted) const;
  double Loss(const Probabilities& predicted) const;
  double Accuracy(const Probabilities& predicted) const;

  std::size_t fold;  // The domains of one fold were left out together.
  bool skewed;
  double weight;
  Points points;
  Probabilities blended;
  Indices labels;
  std::vector<double> row_weights;  // They count in the loss, and sum to at most 1.
  std::size_t domain = 0;
  std::vector<double> class_costs;  // The row weights include these.
};

// These are mean accuracies over ordinary batches and over skewed ones, and what to expect next.
struct TrialScores {
  // `adapted` has an answer for each batch. Each domain's batches start with its whole one.
  static TrialScores Of(std::span<const TrialBatch> batches,
                        std::span<const Probabilities> adapted);

  double unadapted = 0;
  double adapted = 0;
  double skewed_unadapted = 0;
  double skewed_adapted = 0;
  Outlook unadapted_outlook;
  Outlook adapted_outlook;
};

}  // namespace poolwise
