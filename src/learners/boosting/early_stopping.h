// Boosting that finds its own number of rounds, on rows that it holds out.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/random.h"
#include "base/sequence.h"
#include "learners/boosting/boosted_trees.h"
#include "learners/boosting/loss.h"
#include "learners/boosting/settings.h"

namespace poolwise {

struct Holdout {
  Indices training;
  Indices held_out;
};

struct StoppedBoosting {
  std::vector<std::vector<BoostedTree>> trees;  // There is a list for each holdout.
  std::size_t rounds;
  std::size_t exploring_rounds;  // This many of the first rounds could split on any feature.
  // The factor on the scores that suits the held-out rows best, which is the inverse of a
  // temperature (Guo et al. 2017). The trees do not include it.
  float sharpness;
  std::vector<Matrix<float>> held_out_scores;  // Each holdout's has a row for each row held out.
};

// Boosts on every holdout in step, and keeps the rounds that give the lowest held-out loss in all.
// Past the context's deadline it keeps what it has, and throws OutOfTime only if that is nothing.
StoppedBoosting BoostUntilStalled(const BoostingRows& rows, std::span<const Holdout> holdouts,
                                  const Loss& loss, const BoostingSettings& settings, Random random,
                                  const Context& context);

// Grows new trees on all rows, for about as long as `stopped` did.
std::vector<BoostedTree> Boost(const BoostingRows& rows, const StoppedBoosting& stopped,
                               const Loss& loss, const BoostingSettings& settings, Random random,
                               const Context& context);

// Keeps the splits of `trees`, and fits their leaves to all rows. It takes a fraction of the time
// that `Boost` does.
std::vector<BoostedTree> RefitLeaves(const BoostingRows& rows, std::span<const BoostedTree> trees,
                                     const Loss& loss, const BoostingSettings& settings,
                                     const Context& context);

}  // namespace poolwise
