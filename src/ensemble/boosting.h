// Boosted trees as a whole model: alone for the method boosting, and as a member of auto.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/context.h"
#include "ensemble/methods.h"
#include "learners/boosting/early_stopping.h"

namespace poolwise {

// Binned rows whose targets are the numbers of their classes, and the fold of each. A regression
// has one class and its own targets.
struct BinnedProblem {
  BoostingRows rows;
  std::size_t classes;
  Indices folds;
  std::size_t scored_folds;  // Only this many folds are ever held out.
  Random random;
  std::optional<RegressionLoss> regression;
};

// With this many folds, quick boosting needs to hold out only one.
std::size_t StoppingFolds(std::size_t rows);

class ValidatedBoosting {
 public:
  // Boosts without each of some folds, until the loss on them stalls. Thorough boosting takes the
  // scored folds in order, and quick boosting as few as it needs.
  ValidatedBoosting(const BinnedProblem& problem, Effort effort, const Context& context);

  std::string settings() const;
  // Returns the classifier that did not see the fold of one holdout.
  ScorerPtr Without(std::size_t holdout) const { return Calibrated(stopped_.trees[holdout]); }
  // Returns what `Fitted::held_out` describes.
  std::vector<float> HeldOut() const;
  // Returns a classifier of all rows. Quick boosting with one holdout keeps its trees' splits.
  ScorerPtr Refit(const Context& context) const;

 private:
  ScorerPtr Calibrated(std::vector<BoostedTree> trees) const;

  const BinnedProblem& problem_;
  Effort effort_;
  std::unique_ptr<Loss> loss_;
  BoostingSettings settings_;
  std::vector<Holdout> holdouts_;
  StoppedBoosting stopped_;
};

Fitted FitBoosting(const BinnedProblem& problem, std::optional<Clock::time_point> deadline,
                   const Context& context);

}  // namespace poolwise
