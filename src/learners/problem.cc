#include "learners/problem.h"

#include <algorithm>
#include <cassert>

namespace poolwise {

std::vector<BinaryTask> AllPairs(std::size_t classes) {
  std::vector<BinaryTask> tasks;
  for (std::size_t first = 0; first < classes; ++first) {
    for (std::size_t second = first + 1; second < classes; ++second)
      tasks.push_back({first, second});
  }
  return tasks;
}

std::vector<BinaryTask> EachAgainstRest(std::size_t classes) {
  return Map(Iota(classes), [](std::size_t label) { return BinaryTask{label, BinaryTask::kRest}; });
}

Problem::Problem(Matrix<float> x, std::vector<Row> rows, std::size_t scored_folds, Random random,
                 std::optional<Metric> metric, Task task)
    : x_(std::move(x)),
      rows_(std::move(rows)),
      scored_folds_(scored_folds),
      random_(random),
      metric_(metric),
      task_(task) {
  for (std::size_t row = 0; row < size(); ++row) {
    if (rows_[row].label == class_begin_.size()) {
      class_begin_.push_back(row);
      confined_.push_back(true);
    }
    assert(rows_[row].label + 1 == class_begin_.size());
    if (rows_[row].fold != rows_[class_begin_.back()].fold) confined_.back() = false;
  }
  class_begin_.push_back(size());
}

double Problem::TotalVariance() const {
  std::vector<double> sums(dimension());
  double squares = 0;
  for (std::size_t row = 0; row < size(); ++row) {
    for (std::size_t k = 0; k < dimension(); ++k) {
      const double value = x_[row][k];
      sums[k] += value;
      squares += value * value;
    }
  }
  const auto count = static_cast<double>(size());
  const double variance = (squares - Dot(sums, sums) / count) / count;
  return variance > 1e-30 ? variance : 1;
}

Indices Problem::TrainingRows(std::size_t fold) const {
  return Where(size(), [&](std::size_t row) { return Trains(row, fold); });
}

Indices Problem::HeldOutRows(std::size_t fold) const {
  return Where(size(), [&](std::size_t row) { return rows_[row].fold == fold; });
}

Indices Problem::RowsOf(BinaryTask task) const {
  if (task.second == BinaryTask::kRest) return Iota(size());
  Indices rows;
  for (const std::size_t label : {task.first, task.second}) {
    for (std::size_t row = class_begin(label); row < class_end(label); ++row) rows.push_back(row);
  }
  return rows;
}

Indices Problem::SampleRows(std::size_t limit) const {
  const auto class_size = [&](std::size_t label) { return class_end(label) - class_begin(label); };
  Indices rows;
  std::size_t classes_left = classes();
  Random random = random_.Fork(limit);
  for (const std::size_t label : OrderBy(classes(), class_size)) {
    const std::size_t room = limit - std::min(limit, rows.size());
    const std::size_t share = std::max<std::size_t>(room / classes_left--, 1);
    for (const std::size_t i : random.Sample(class_size(label), share)) {
      rows.push_back(class_begin(label) + i);
    }
  }
  std::ranges::sort(rows);
  return rows;
}

Problem Problem::Take(std::span<const std::size_t> rows) const {
  return {x_.Take(rows), Gather(rows_, rows), scored_folds_, random_, metric_, task_};
}

void Problem::ScoreMoreFolds(std::size_t rows) {
  const std::size_t folds = std::ranges::max(rows_, {}, &Row::fold).fold + 1;
  scored_folds_ = std::max(scored_folds_, std::min(folds, DivideUp(rows * folds, size())));
}

}  // namespace poolwise
