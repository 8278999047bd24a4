// Chooses a learner's settings by cross-validation.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "ensemble/calibration.h"
#include "features/binned_table.h"
#include "learners/learner.h"
#include "poolwise/model.h"

namespace poolwise {

// Throws OptionError unless `grid` names only the learner's parameters, with values in range.
void CheckGrid(const Learner& learner, const Grid& grid);

// Every combination of the values that the options ask for, the last parameter varying fastest.
std::vector<Setting> SettingsFor(const Learner& learner, const TrainOptions& options,
                                 const Problem& problem);

// Such as "gamma=0.25 C=8".
std::string Describe(const Learner& learner, const Setting& setting);

// A learner's chosen setting on each task, and how it fared there.
struct Tuned {
  const Learner* learner = nullptr;
  std::vector<Assignment> assignments;
  std::vector<Validation> validations;
};

// Fewer errors, and between equals the lower loss.
bool Beats(const Validation& challenger, const Validation& holder);

// With `per_task`, each task takes the setting that beats the others there. Otherwise all take the
// one with the least loss in total.
Tuned Tune(const Learner& learner, const Job& job, std::span<const BinaryTask> tasks,
           std::span<const Setting> settings, bool per_task);

// Scores each held-out row by the scorer of its own fold, a block at a time and in parallel.
// `visit` gets the rows and a column of scores for each.
void ScoreOutOfFold(
    const Problem& problem, std::span<const ScorerPtr> by_fold, const Context& context,
    const std::function<void(std::span<const std::size_t>, const Matrix<float>&)>& visit,
    const BinnedTable* binned = nullptr);

// Validations of scorers that have an output for each pair of classes.
std::vector<Validation> ValidatePairs(const Problem& problem, std::span<const ScorerPtr> by_fold,
                                      const Context& context);

}  // namespace poolwise
