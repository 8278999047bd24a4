#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/context.h"
#include "learners/problem.h"
#include "learners/scorer.h"

namespace poolwise {

// Extremely randomised trees (Geurts, Ernst and Wehenkel 2006): a forest without each of `folds`.
// Its scorers give class probabilities, or targets. Past the context's deadline they keep the trees
// that they have, if they have any.
std::vector<ScorerPtr> FitExtraTrees(const Problem& problem, std::span<const std::size_t> folds,
                                     std::size_t trees, const Context& context);

}  // namespace poolwise
