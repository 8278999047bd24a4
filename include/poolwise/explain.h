// An explanation says which columns a model's or a pool's predictions rest on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/pool.h"

namespace poolwise {

struct ExplainOptions {
  bool rows = false;
  std::size_t rounds = 1;
  // A column's part is what it adds to these rows' mean prediction. Unless given, they are the
  // explained rows themselves. At most 100 of them are used.
  std::optional<Table> background;
  std::optional<Column> labels;
  std::uint64_t seed = 0;
  BlendOptions blend;  // Only a pool uses these.

  std::vector<Option> Declare() {
    return {
        {rows,
         {.name = "rows",
          .help = "Give each column's part in each row's prediction.",
          .reach = OptionSpec::Reach::kCommandLine}},
        {rounds,
         {.name = "rounds",
          .help =
              "Four times as many rounds take four times as long, and halve the error of sampling.",
          .min = 1,
          .max = 1000}},
    };
  }
};

// A column's part in a prediction is its Shapley value for the probability of the predicted class,
// or for the predicted value.
struct Explanation {
  std::vector<std::string> columns;
  // This is each column's mean absolute part. With labels it is the mean part in the probability of
  // the true class, which is below zero for a column that misleads. In a regression it is then the
  // mean part in the direction in which the target lies from the baseline.
  std::vector<double> importance;
  bool labelled = false;
  Task task = Task::kClassify;
  std::size_t explained_rows = 0;  // Unless rows were asked for, these are a sample.

  // The rest is filled only if rows were asked for. A row's baseline and its contributions add up
  // to the probability of its predicted class, or to its value.
  Predictions predictions;
  std::vector<double> baselines;
  std::vector<double> contributions;  // They go row by row.
};

Explanation Explain(const Model& model, const Table& rows, const ExplainOptions& options = {},
                    const Runtime& runtime = {});
// The pool's plan for `rows` is made once, and held fixed.
Explanation Explain(const Pool& pool, const Table& rows, const ExplainOptions& options = {},
                    const Runtime& runtime = {});

}  // namespace poolwise
