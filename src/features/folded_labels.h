#pragma once

#include <cstddef>
#include <span>

#include "base/random.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// The labels of the training rows, divided for cross-fitting: whatever a row's features learn from
// labels comes from the other folds, or the features would give the row's own label away.
struct FoldedLabels {
  // With many more folds, the level and the code of a row would together point to its label.
  static constexpr std::size_t kFolds = 10;

  // A group stays within one fold. If the rows have `dates`, the folds are stretches of time. A
  // regression gives its standardised `targets` too, and labels that mark the upper half of them.
  FoldedLabels(std::span<const std::size_t> labels, std::span<const float> weights,
               const Indices& groups, const Column* dates, Random random,
               std::span<const float> targets = {});

  // Lists the classes that need a score, the heaviest first. Of two, one says all there is to say.
  Indices ScoredClasses(std::size_t limit) const;

  bool regresses() const { return !targets.empty(); }
  // Returns how far a row lies above the mean, in belonging to a class or in its target.
  double Excess(std::size_t row, std::size_t label) const {
    return regresses() ? targets[row] : (labels[row] == label ? 1 : 0) - shares[label];
  }

  std::span<const std::size_t> labels;
  std::span<const float> targets;
  std::span<const float> weights;
  std::vector<double> shares;  // Each class has this share of the weight.
  std::vector<std::uint8_t> folds;
  bool in_time_order;
  Random random;
};

}  // namespace poolwise
