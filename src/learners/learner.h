// Every pair learner has this interface. It takes all tasks, folds and settings at once, so that a
// learner can share work among them.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "learners/problem.h"
#include "learners/scorer.h"

namespace poolwise {

struct Parameter {
  std::string_view name;
  double min;
  double max;
  bool whole;
  std::vector<double> usual;
  std::vector<double> automatic;  // The method `auto` tries these values.
  std::vector<double> paper;
  // If set, `usual` and `automatic` are multiples of this.
  double (*unit)(const Problem&) = nullptr;
};

// A setting has a value for each of a learner's parameters.
using Setting = std::vector<double>;

struct Assignment {
  BinaryTask task;
  Setting setting;
};

// A job has what a learner works on, and a counter of the solvers that ran out of iterations.
struct Job {
  const Problem& problem;
  const Context& context;
  std::atomic<std::size_t>& unconverged;
  // Validation stops raising the last parameter once that no longer helps on the first fold. The
  // higher settings then get the scores of the last one tried.
  bool cut_paths = false;
};

// Receives the out-of-fold score of each of `RowsOf(task)`, padded. Called from any thread.
using ValidationSink =
    std::function<void(std::size_t task, std::size_t setting, std::span<const float> scores)>;

struct Learner {
  std::string_view name;
  std::vector<Parameter> parameters;
  // Cross-validates every setting on every task. The last parameter varies fastest, and rises.
  void (*validate)(const Job& job, std::span<const BinaryTask> tasks,
                   std::span<const Setting> settings, const ValidationSink& sink);
  // For each of `folds`, fits a scorer without that fold, which has an output for each assignment.
  std::vector<ScorerPtr> (*fit)(const Job& job, std::span<const Assignment> assignments,
                                std::span<const std::size_t> folds);
  // If this is set, the scorer keeps some training rows, and the cost grows faster than the rows.
  bool keeps_rows = false;
  // If this is set, each rise of the last parameter makes a fit on noisy labels much slower.
  bool slows_down = false;
  // If this is set, fits vary so much that the mean of the folds' beats one on all the rows.
  bool averages_folds = false;
};

// Lists every learner of pairs of classes, or of a number.
const std::vector<Learner>& Learners(Task task = Task::kClassify);
// Returns null if no learner has that name.
const Learner* FindLearner(std::string_view name, Task task = Task::kClassify);

// Reads back any learner's scorer, for rows of `dimension` columns.
ScorerPtr LoadLearnerScorer(const Record& record, std::size_t dimension);

Learner SvmLearner(Task task);
Learner LinearSvmLearner();
Learner NeighborsLearner(Task task);
Learner TreeLearner();
Learner DiscriminantLearner();
Learner LogisticLearner();
Learner RidgeLearner();
Learner NetworkLearner(Task task);

}  // namespace poolwise
