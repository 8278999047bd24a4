// A `Problem` holds the training rows as every learner sees them.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "base/random.h"
#include "base/sequence.h"
#include "poolwise/metric.h"

namespace poolwise {

// A two-class task. Positive scores favour `first`.
struct BinaryTask {
  static constexpr std::size_t kRest = std::numeric_limits<std::size_t>::max();
  std::size_t first;
  std::size_t second;  // It may be `kRest`, which stands for all the other classes.
};

// Lists the pairs in the order (0,1), (0,2), ..., (1,2), ...
std::vector<BinaryTask> AllPairs(std::size_t classes);
std::vector<BinaryTask> EachAgainstRest(std::size_t classes);

// Pass this in place of a fold to hold nothing out.
inline constexpr std::size_t kNoFold = std::numeric_limits<std::size_t>::max();

// Rows are sorted by class, and every class has some. A regression has one class, and one task.
class Problem {
 public:
  struct Row {
    std::size_t label;
    std::size_t fold;
    float weight;      // Weights are positive, and 1 on average.
    float target = 0;  // A regression's targets have a mean of 0 and a variance of 1.
  };

  // Only the first `scored_folds` folds are ever held out. They are judged for `metric`.
  Problem(Matrix<float> x, std::vector<Row> rows, std::size_t scored_folds, Random random,
          std::optional<Metric> metric = {}, Task task = Task::kClassify);

  const Matrix<float>& x() const { return x_; }
  std::size_t size() const { return rows_.size(); }
  std::size_t dimension() const { return x_.columns(); }
  std::size_t classes() const { return class_begin_.size() - 1; }
  std::size_t scored_folds() const { return scored_folds_; }
  const Row& operator[](std::size_t row) const { return rows_[row]; }
  std::size_t class_begin(std::size_t label) const { return class_begin_[label]; }
  std::size_t class_end(std::size_t label) const { return class_begin_[label + 1]; }
  const Random& random() const { return random_; }
  std::optional<Metric> metric() const { return metric_; }
  Task task() const { return task_; }
  bool regresses() const { return task_ == Task::kRegress; }
  // Returns the sum of the columns' variances, which sets the scale of a kernel.
  double TotalVariance() const;

  // A class that lies within one fold is never held out, so that every fit sees every class.
  bool Trains(std::size_t row, std::size_t fold) const {
    return rows_[row].fold != fold || confined_[rows_[row].label];
  }
  Indices TrainingRows(std::size_t fold) const;
  Indices HeldOutRows(std::size_t fold) const;
  Indices RowsOf(BinaryTask task) const;

  // Draws at most `limit` rows. Small classes are kept whole, and large ones are cut to one size.
  Indices SampleRows(std::size_t limit) const;
  Problem Take(std::span<const std::size_t> rows) const;
  // Holds out further folds, until they have `rows` rows or there are no more.
  void ScoreMoreFolds(std::size_t rows);

 private:
  Matrix<float> x_;
  std::vector<Row> rows_;
  Indices class_begin_;
  std::vector<bool> confined_;
  std::size_t scored_folds_;
  Random random_;
  std::optional<Metric> metric_;
  Task task_;
};

}  // namespace poolwise
