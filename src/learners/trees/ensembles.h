// The two members that learn all classes at once. Their scorers give class probabilities. Past the
// context's deadline, all but `Boost` keep the trees that they have, if they have any.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/context.h"
#include "learners/problem.h"
#include "learners/scorer.h"

namespace poolwise {

// Extremely randomised trees (Geurts, Ernst and Wehenkel 2006): a forest without each of `folds`.
std::vector<ScorerPtr> FitExtraTrees(const Problem& problem, std::span<const std::size_t> folds,
                                     std::size_t trees, const Context& context);

// Gradient boosting on the softmax loss. Each tree serves every class, with a vector in each leaf,
// so a round costs one tree and not one for each class.
struct BoostedFolds {
  std::vector<ScorerPtr> scorers;  // for each scored fold
  std::size_t rounds;              // where their held-out loss was least
};
BoostedFolds BoostWithEarlyStopping(const Problem& problem, const Context& context);
ScorerPtr Boost(const Problem& problem, std::size_t rounds, const Context& context);

}  // namespace poolwise
