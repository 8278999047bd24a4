// A stack weights the opinions, and is learned from batches of left-out domains.
#pragma once

#include <span>
#include <vector>

#include "adapt/opinions.h"
#include "adapt/trial_batch.h"
#include "base/context.h"

namespace poolwise {

// What helps an ordinary batch can ruin one whose class shares are skewed. So a stack has a set of
// weights for each, and mixes the two by the chance of a skew. All zeros leave the blend as it is.
struct OpinionStack {
  static constexpr std::size_t kWeights = std::size_t{2} * Opinions::kCount;

  // `strength` multiplies the weights.
  Probabilities Apply(const Opinions& opinions, double chance_of_skew, double strength = 1) const;

  std::vector<double> weights = std::vector<double>(kWeights);  // The ordinary set comes first.
};

struct StackExample {
  const TrialBatch* batch;
  Opinions opinions;
  double chance_of_skew;
};

struct LearnedStack {
  OpinionStack stack;
  std::vector<OpinionStack>
      without_fold;  // Each of these is about what the other folds would give.
};

LearnedStack LearnStack(std::span<const StackExample> examples, std::size_t folds,
                        const Context& context);

}  // namespace poolwise
