// A CART tree with Gini splits for each task. A leaf's score is its smoothed log-odds.
#include <cmath>

#include "features/bin_edges.h"
#include "learners/binary_learner.h"
#include "learners/trees/forest.h"
#include "learners/trees/histograms.h"

namespace poolwise {
namespace {

struct SharedBins {
  explicit SharedBins(const Job& job) : bins(job.problem.x(), job.context) {}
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
      : job_(job), task_(task), bins_(shared.bins.Take(task.rows)), layout_(bins_.table(), 1) {
    // With weight times sign as the gradient and weight as the Hessian, a split's gain is Gini's.
    const auto weights = Map(task.rows, [&](std::size_t row) { return job.problem[row].weight; });
    scale_ = static_cast<float>(simd::kQuantizedTotal / Sum(weights));
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const auto weight = static_cast<std::int32_t>(std::ceil(scale_ * weights[i]));
      gradients_.push_back({weight, task.targets[i] > 0 ? weight : -weight});
    }
    // The first of equally good columns wins, so let it be another one in each task.
    Indices columns = layout_.dense_features();
    job.problem.random().Fork(task.task.first).Fork(task.task.second).Shuffle(columns);
    layout_.Select(std::move(columns));
  }

  void Fit(const Setting& setting, std::size_t fold, bool /*warm*/) {
    job_.context.Check();
    fold_ = fold;
    const Indices rows = Where(
        task_.rows.size(), [&](std::size_t i) { return job_.problem.Trains(task_.rows[i], fold); });
    // Weights are not whole, so a leaf may fall short by half a row.
    const simd::SplitRule rule{1, std::max(scale_ * static_cast<float>(setting[0] - 0.5), 1.0F)};
    const auto choose = [&](NodeSpan node, std::size_t /*depth*/) -> std::optional<Split> {
      const auto differs = [&](std::uint32_t i) {
        return task_.targets[i] != task_.targets[node.back()];
      };
      if (static_cast<double>(node.size()) < setting[1] || std::ranges::none_of(node, differs)) {
        return std::nullopt;
      }
      return BestSplit(node, rule);
    };
    const auto make_leaf = [&](NodeSpan node) {
      float first = 0.5F;
      float second = 0.5F;
      for (const std::uint32_t i : node)
        (task_.targets[i] > 0 ? first : second) += job_.problem[task_.rows[i]].weight;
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
  // The threshold lies midway between the node's nearest values on its two sides.
  std::optional<Split> BestSplit(NodeSpan node, simd::SplitRule rule) {
    node_rows_.resize(node.size());
    std::ranges::transform(node, node_rows_.begin(),
                           [](std::uint32_t i) { return simd::SampledRow{i, i}; });
    layout_.Build(node_rows_, gradients_.data(), histogram_, job_.context);
    const std::optional<ScoredSplit> best = layout_.BestSplit(histogram_, rule);
    if (!best) return std::nullopt;
    const std::size_t column = best->split.feature;
    const std::span<const std::uint8_t> codes = bins_.codes(column);
    std::uint8_t last_left = 0;
    std::uint8_t first_right = UINT8_MAX;
    for (const std::uint32_t i : node) {
      const bool right = codes[i] > best->split.limit;
      last_left = std::max<std::uint8_t>(last_left, right ? 0 : codes[i]);
      first_right = std::min<std::uint8_t>(first_right, right ? codes[i] : UINT8_MAX);
    }
    return Split{column, last_left,
                 Between(bins_.highs(column)[last_left], bins_.lows(column)[first_right])};
  }

  const Job& job_;
  const TaskRows& task_;
  Bins bins_;
  HistogramLayout layout_;
  float scale_;
  std::vector<simd::GradientPair> gradients_;
  std::vector<simd::SampledRow> node_rows_;
  Histogram histogram_;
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
