// The training methods, on an encoded problem with at least two classes or with targets that vary.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "ensemble/tuning.h"
#include "poolwise/model.h"

namespace poolwise {

inline constexpr std::string_view kExtraTrees = "extra_trees";
inline constexpr std::string_view kBoosting = "boosting";

// As a list of folds: one fit, with nothing held out.
inline constexpr std::array kAllRows = {kNoFold};

struct BinnedProblem;

struct Fitted {
  struct Pair {
    BinaryTask task;
    std::string learner;
    std::string settings;
    double tuning_error;
  };

  std::string name;      // such as "doao" or "ovo knn"
  ScorerPtr classifier;  // In a regression, its one output is the standardised target.
  std::vector<TrainSummary::Member> members;
  std::vector<Pair> pairs;
  std::vector<std::string> notes;
  // For each row, this is the probability of its own class from a fit that held the row out. In a
  // regression it is that fit's output. It is NaN for a row that was never held out, and empty if
  // the method keeps no such figures.
  std::vector<float> held_out;
};

// Those that the options name, or the method's usual ones.
std::vector<std::string> LearnerNames(const TrainOptions& options, Task task = Task::kClassify);

// For each task, which of `tuned` does best on it.
Indices Winners(std::span<const Tuned> tuned);
std::vector<Fitted::Pair> DescribeWinners(std::span<const Tuned> tuned);
// The one setting of all its tasks, or "".
std::string CommonSetting(const Tuned& tuned);
void NoteUnconverged(std::size_t fits, std::vector<std::string>& notes);

// `binned` has the same rows in the same order. It is needed if boosting is among the learners.
Fitted FitAutomatic(const Problem& problem, const BinnedProblem* binned,
                    const TrainOptions& options, std::optional<Clock::time_point> deadline,
                    const Context& context);
// This takes any method but auto and boosting.
Fitted FitPairwise(const Problem& problem, const TrainOptions& options, const Context& context);
// Each learner's ovo, then vote, DOAO, and ODOAO with each meta-classifier, from one set of fits.
std::vector<Fitted> FitEveryPairwise(const Problem& problem, const TrainOptions& options,
                                     const Context& context);

}  // namespace poolwise
