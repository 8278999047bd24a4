// A CART tree with Gini splits for each task. A leaf's score is its smoothed log-odds.
#include <cmath>

#include "learners/binary_learner.h"
#include "learners/trees/best_split.h"
#include "learners/trees/forest.h"

namespace poolwise {
namespace {

struct SharedBins {
  explicit SharedBins(const Job& job) : bins(job.problem.x(), simd::kBins, job.context) {}
  Bins bins;
};

class PairTree {
 public:
  using Shared = SharedBins;
  struct Part {
    Tree tree;
    std::vector<float> leaves;
  };

  PairTree(const Job& job, const Shared& shared, const TaskRows& task)
      : job_(job),
        task_(task),
        bins_(shared.bins.Take(task.rows)),
        targets_(task.rows.size(), simd::TargetWidth(2)),
        masses_(Map(task.rows, [&](std::size_t row) { return job.problem[row].weight; })),
        finder_(bins_, targets_, masses_, job.context),
        columns_(Iota(bins_.columns())) {
    for (std::size_t i = 0; i < masses_.size(); ++i)
      targets_[i][task.targets[i] > 0 ? 0 : 1] = masses_[i];
    // The first of equally good columns wins, so let it be another one in each task.
    job.problem.random().Fork(task.task.first).Fork(task.task.second).Shuffle(columns_);
  }

  void Fit(const Setting& setting, std::size_t fold, bool /*warm*/) {
    job_.context.Check();
    fold_ = fold;
    const Indices rows = Where(
        masses_.size(), [&](std::size_t i) { return job_.problem.Trains(task_.rows[i], fold); });
    // Half a row of slack, as weights are not whole.
    const simd::SplitRule rule{0, static_cast<float>(setting[0] - 0.5)};
    const auto choose = [&](NodeSpan node, std::size_t /*depth*/) -> std::optional<Split> {
      const auto differs = [&](std::uint32_t i) {
        return task_.targets[i] != task_.targets[node.back()];
      };
      if (static_cast<double>(node.size()) < setting[1] || std::ranges::none_of(node, differs)) {
        return std::nullopt;
      }
      return finder_.Find(node, columns_, rule, -1);
    };
    const auto make_leaf = [&](NodeSpan node) {
      float first = 0.5F;
      float second = 0.5F;
      for (const std::uint32_t i : node) {
        first += targets_[i][0];
        second += targets_[i][1];
      }
      part_.leaves.push_back(std::log(first / second));
      return part_.leaves.size() - 1;
    };
    part_.leaves.clear();
    part_.tree = GrowTree(bins_, {rows.begin(), rows.end()}, choose, make_leaf);
  }

  std::span<const float> Scores() {
    scores_.resize(task_.targets.size());
    for (std::size_t i = 0; i < task_.rows.size(); ++i) {
      const std::size_t row = task_.rows[i];
      if (job_.problem[row].fold != fold_) continue;
      std::uint32_t leaf = 0;
      part_.tree.FindLeaves(job_.problem.x().Rows(row, row + 1), {&leaf, 1});
      scores_[i] = part_.leaves[leaf];
    }
    return scores_;
  }

  Part Take() const { return part_; }
  static ScorerPtr Assemble(const Problem& /*problem*/, std::vector<Part> parts) {
    const auto forest = std::make_shared<Forest>(Forest::Output::kEach, 1);
    for (Part& part : parts) forest->Add(std::move(part.tree), part.leaves);
    return forest;
  }

 private:
  const Job& job_;
  const TaskRows& task_;
  Bins bins_;
  Matrix<float> targets_;
  std::vector<float> masses_;
  SplitFinder finder_;
  Indices columns_;
  std::size_t fold_ = kNoFold;
  Part part_;
  std::vector<float> scores_;
};

}  // namespace

Learner TreeLearner() {
  return BinaryLearner<PairTree>("tree", {{"min_leaf", 1, 1e9, true, {1, 3, 10}, {3}, {1, 2, 3, 5}},
                                          {"min_split", 2, 1e9, true, {2}, {2}, {5, 10}}});
}

}  // namespace poolwise
