// Makes a Learner from a solver for one task. A solver is built once for many fits, so that it can
// keep what they share:
//
//   struct Solver {
//     using Shared = ...;  // built once from the job, for all tasks
//     using Part = ...;    // one fitted task
//     Solver(const Job&, const Shared&, const TaskRows&);
//     // May start from the last fit if `warm`: same fold, and only the last parameter has risen.
//     void Fit(const Setting&, std::size_t fold, bool warm);
//     std::span<const float> Scores();  // of the task's rows; the held-out ones are read
//     Part Take() const;
//     static ScorerPtr Assemble(const Problem&, std::vector<Part>);
//   };
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "learners/learner.h"

namespace poolwise {

struct NothingShared {
  explicit NothingShared(const Job& /*job*/) {}
};

// A task's rows, with padded arrays for the SIMD loops.
struct TaskRows {
  TaskRows(const Problem& problem, BinaryTask task)
      : task(task), rows(problem.RowsOf(task)), targets(simd::Padded(rows.size())) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Problem::Row& row = problem[rows[i]];
      targets[i] = problem.regresses() ? row.target : static_cast<float>(row.label == task.first);
    }
  }
  // The rows that `fold` holds out get a weight of zero, so a fit scores them at no further cost.
  AlignedVector<float> TrainingWeights(const Problem& problem, std::size_t fold) const {
    AlignedVector<float> weights(targets.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (problem.Trains(rows[i], fold)) weights[i] = problem[rows[i]].weight;
    }
    return weights;
  }
  // Returns the share of pairs, one of each class, that `scores` put in the wrong order. That is
  // one minus the area under the ROC curve.
  double Disorder(Indices among, std::span<const float> scores) const {
    std::ranges::stable_sort(among, {}, [&](std::size_t i) { return scores[i]; });
    double firsts = 0;
    double wrong = 0;
    for (const std::size_t i : among) targets[i] > 0 ? ++firsts : wrong += firsts;
    return wrong / std::max(firsts * (static_cast<double>(among.size()) - firsts), 1.0);
  }
  double MeanSquaredError(const Indices& among, std::span<const float> scores) const {
    const auto errors = Map(among, [&](std::size_t i) { return scores[i] - targets[i]; });
    return Dot(errors, errors) / static_cast<double>(among.size());
  }

  BinaryTask task;
  Indices rows;
  AlignedVector<float> targets;  // Between classes, a target is 1 for the first and otherwise 0.
};

// Orders the tasks with the largest first, so that no thread is left alone with one at the end.
inline Indices LargestFirst(const Problem& problem, std::span<const BinaryTask> tasks) {
  const auto size = [&](std::size_t label) {
    return label == BinaryTask::kRest ? 0 : problem.class_end(label) - problem.class_begin(label);
  };
  return OrderBy(tasks.size(), [&](std::size_t i) {
    return problem.size() - size(tasks[i].first) - size(tasks[i].second);
  });
}

template <typename Solver>
void ValidateEachTask(const Job& job, std::span<const BinaryTask> tasks,
                      std::span<const Setting> settings, const ValidationSink& sink) {
  // Fits on nearly clean labels stay quick. Otherwise each rise must cut the disorder to this
  // share.
  constexpr double kCleanDisorder = 0.02;
  constexpr double kUsefulRatio = 0.99;
  const Problem& problem = job.problem;
  const typename Solver::Shared shared(job);
  const auto on_first_path = [&](const Setting& setting) {
    return std::equal(setting.begin(), setting.end() - 1, settings.front().begin());
  };
  const auto path = static_cast<std::size_t>(std::ranges::count_if(settings, on_first_path));
  const std::size_t paths = settings.size() / path;
  const Indices order = LargestFirst(problem, tasks);
  job.context.ForSteps(tasks.size() * paths, [&](std::size_t job_index, const Context& step) {
    const std::size_t task = order[job_index / paths];
    const std::size_t first = job_index % paths * path;
    const TaskRows rows(problem, tasks[task]);
    Solver solver(job, shared, rows);
    Matrix<float> scores(path, rows.targets.size());
    std::size_t tried = path;
    for (std::size_t fold = 0; fold < problem.scored_folds(); ++fold) {
      const Indices held_out = Where(
          rows.rows.size(), [&](std::size_t i) { return problem[rows.rows[i]].fold == fold; });
      double last_disorder = 1;
      for (std::size_t s = 0; s < tried && !held_out.empty(); ++s) {
        solver.Fit(settings[first + s], fold, s > 0);
        const std::span<const float> fitted = solver.Scores();
        for (const std::size_t i : held_out) scores[s][i] = fitted[i];
        if (!job.cut_paths || fold > 0) continue;
        const double disorder = problem.regresses() ? rows.MeanSquaredError(held_out, fitted)
                                                    : rows.Disorder(held_out, fitted);
        if (disorder > std::max(kCleanDisorder, kUsefulRatio * last_disorder)) tried = s + 1;
        last_disorder = disorder;
      }
      step.Advance(1 / static_cast<double>(problem.scored_folds()));
    }
    for (std::size_t s = 0; s < path; ++s) sink(task, first + s, scores[std::min(s, tried - 1)]);
  });
}

template <typename Solver>
std::vector<ScorerPtr> FitEachTask(const Job& job, std::span<const Assignment> assignments,
                                   std::span<const std::size_t> folds) {
  const typename Solver::Shared shared(job);
  std::vector parts(folds.size(), std::vector<typename Solver::Part>(assignments.size()));
  const Indices order = LargestFirst(job.problem, Map(assignments, [](auto& a) { return a.task; }));
  // With few tasks the folds are divided among the threads too, at the cost of some sharing.
  const std::size_t shares =
      std::min(folds.size(), DivideUp(job.context.threads(), assignments.size()));
  job.context.ForSteps(assignments.size() * shares, [&](std::size_t job_index, const Context&) {
    const std::size_t index = order[job_index / shares];
    const TaskRows rows(job.problem, assignments[index].task);
    Solver solver(job, shared, rows);
    for (std::size_t f = job_index % shares; f < folds.size(); f += shares) {
      solver.Fit(assignments[index].setting, folds[f], false);
      parts[f][index] = solver.Take();
    }
  });
  std::vector<ScorerPtr> scorers(folds.size());
  job.context.For(folds.size(), [&](std::size_t f) {
    scorers[f] = Solver::Assemble(job.problem, std::move(parts[f]));
  });
  return scorers;
}

template <typename Solver>
Learner BinaryLearner(std::string_view name, std::vector<Parameter> parameters,
                      bool keeps_rows = false) {
  return {name, std::move(parameters), ValidateEachTask<Solver>, FitEachTask<Solver>, keeps_rows};
}

}  // namespace poolwise
