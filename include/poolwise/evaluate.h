// Measures how well training does on rows that it has not seen.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "poolwise/model.h"

namespace poolwise {

struct EvaluateOptions {
  TrainOptions train;
  std::size_t folds = 5;
  bool compare = false;

  std::vector<Option> Declare() {
    return {
        {folds,
         {.name = "folds", .help = "The outer folds, each of which is scored once.", .min = 2}},
        {compare,
         {.name = "compare",
          .help = "Score every method. The pairwise ones share one set of base fits. A regression "
                  "scores each learner."}},
    };
  }
};

struct MethodScore {
  std::string method;  // Examples are "auto", "odoao svm" and "ovo knn".
  double accuracy = 0;
  double accuracy_standard_error = 0;  // It comes from the spread over the folds.
  double balanced_accuracy = 0;
  double log_loss = 0;
  // `confusion[i][j]` counts the rows of class i that were predicted as class j.
  std::vector<std::vector<std::size_t>> confusion;
  ScoreCard card;  // It has every metric, and each class's recall.
  double standard_error =
      0;  // This is that of the card's metric in a regression, which has no accuracy.
};

struct Evaluation {
  std::size_t rows = 0;
  std::size_t folds = 0;
  std::vector<std::string> classes;
  std::vector<MethodScore> scores;  // The best by its card's metric comes first.
  bool weighted = false;            // The rows have weights of their own, which the scores follow.
};

// Cross-validates the whole of training: scaling, tuning and stacking see no test row. Groups and
// copied rows stay on one side of every split.
Evaluation Evaluate(const Dataset& data, const EvaluateOptions& options = {},
                    const Runtime& runtime = {});

// Scores one split: trains on `train`, as `Evaluate` does for each fold, and tests on `test`.
Evaluation EvaluateOn(const Dataset& train, const Dataset& test,
                      const EvaluateOptions& options = {}, const Runtime& runtime = {});

}  // namespace poolwise
