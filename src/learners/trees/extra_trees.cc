#include "learners/trees/extra_trees.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "learners/trees/forest.h"

namespace poolwise {
namespace {

// Each tree draws at most this many rows, which bounds the forest's size.
constexpr std::size_t kRowsPerTree = 50'000;

// A regression has no pure nodes to stop at. It splits none that has less than one part in this
// many of the rows, which bounds its trees' size.
constexpr std::size_t kRegressionParts = 2000;

// Leaf number c, for each class c, is the pure leaf of that class. A regression does not use its
// one.
class ExtraTree {
 public:
  ExtraTree(const Problem& problem, const Bins& bins, Random random)
      : problem_(problem),
        bins_(bins),
        random_(random),
        columns_(Iota(bins.columns())),
        constant_until_(bins.columns()) {
    const std::size_t classes = problem.classes();
    leaves_.resize(classes * classes);
    for (std::size_t label = 0; label < classes; ++label) leaves_[label * classes + label] = 1;
    const auto width = static_cast<double>(bins.columns());
    tries_ = static_cast<std::size_t>(std::ceil(2 * std::sqrt(width)));
  }

  Tree Grow(const Indices& training_rows) {
    const Indices rows = Gather(training_rows, random_.Sample(training_rows.size(), kRowsPerTree));
    codes_.resize(rows.size());
    weights_.resize(rows.size());
    if (problem_.regresses()) moments_.resize(rows.size());
    weighted_ =
        std::ranges::any_of(rows, [&](std::size_t row) { return problem_[row].weight != 1; });
    return GrowTree(
        bins_, {rows.begin(), rows.end()}, [&](NodeSpan node, std::size_t) { return Choose(node); },
        [&](NodeSpan node) { return MakeLeaf(node); });
  }
  std::vector<float> TakeLeaves() { return std::move(leaves_); }

 private:
  // A node's rows are sorted by class, so each class is a run of them.
  struct Run {
    std::size_t end;
    float weight;
  };

  bool IsPure(NodeSpan node) const {
    if (!problem_.regresses()) return problem_[node.front()].label == problem_[node.back()].label;
    return kRegressionParts * node.size() < codes_.size() ||
           std::ranges::all_of(
               node,
               [&](std::uint32_t row) {
                 return problem_[row].target == problem_[node.front()].target;
               });
  }

  std::optional<Split> Choose(NodeSpan node) {
    if (IsPure(node)) return std::nullopt;
    runs_.clear();
    for (std::size_t i = 0; i < node.size();) {
      const std::size_t class_end = problem_.class_end(problem_[node[i]].label);
      float weight = 0;
      for (; i < node.size() && node[i] < class_end; ++i)
        weight += weights_[i] = problem_[node[i]].weight;
      runs_.push_back({i, weight});
    }
    if (problem_.regresses()) Center(node);
    std::optional<Split> best;
    float best_score = -1;
    for (std::size_t drawn = 0, tried = 0; drawn < columns_.size() && tried < tries_; ++drawn) {
      std::swap(columns_[drawn], columns_[drawn + random_.Below(columns_.size() - drawn)]);
      const std::optional<Split> split = Draw(node, columns_[drawn]);
      if (!split) continue;
      ++tried;
      if (const float score = problem_.regresses() ? ExplainedSquares(split->last_left_bin)
                                                   : Purity(split->last_left_bin);
          score > best_score) {
        best_score = score;
        best = split;
      }
    }
    return best;
  }

  // Draws a threshold evenly across the node's range, unless the column is constant there.
  std::optional<Split> Draw(NodeSpan node, std::size_t column) {
    if (std::less()(node.data(), constant_until_[column])) return std::nullopt;
    const std::uint8_t* codes = bins_.codes(column).data();
    std::uint8_t* own = codes_.data();
    std::uint8_t lowest = codes[node.front()];
    std::uint8_t highest = lowest;
    for (std::size_t i = 0; i < node.size(); ++i) {
      const std::uint8_t code = own[i] = codes[node[i]];
      lowest = std::min(lowest, code);
      highest = std::max(highest, code);
    }
    if (lowest == highest) {
      constant_until_[column] = node.data() + node.size();
      return std::nullopt;
    }
    const std::span<const float> lows = bins_.lows(column);
    const std::span<const float> highs = bins_.highs(column);
    const float value =
        highs[lowest] + static_cast<float>(random_.Uniform()) * (lows[highest] - highs[lowest]);
    std::size_t bin = lowest;  // This becomes the last bin that starts at or below the value.
    for (std::size_t count = highest - lowest; count > 1; count -= count / 2) {
      bin += lows[bin + count / 2] <= value ? count / 2 : 0;
    }
    const float threshold = value < lows[bin + 1] ? std::max(value, highs[bin]) : highs[bin];
    return Split{column, static_cast<std::uint8_t>(bin), threshold};
  }

  // The compiler can count in vectors, but must add floats one by one.
  float LeftWeight(std::size_t begin, std::size_t end, std::uint8_t last_left) const {
    std::uint32_t count = 0;
    float weight = 0;
    if (weighted_) {
      for (std::size_t i = begin; i < end; ++i)
        weight += static_cast<float>(codes_[i] <= last_left) * weights_[i];
    } else {
      for (std::size_t i = begin; i < end; ++i) count += codes_[i] <= last_left ? 1 : 0;
    }
    return weight + static_cast<float>(count);
  }

  // This rises as Gini impurity falls.
  float Purity(std::uint8_t last_left) const {
    float left_weight = 1e-20F;
    float right_weight = 1e-20F;
    float left_squares = 0;
    float right_squares = 0;
    std::size_t i = 0;
    for (const Run& run : runs_) {
      const float left = LeftWeight(std::exchange(i, run.end), run.end, last_left);
      const float right = run.weight - left;
      left_weight += left;
      right_weight += right;
      left_squares += left * left;
      right_squares += right * right;
    }
    return left_squares / left_weight + right_squares / right_weight;
  }

  float Mean(NodeSpan node) const {
    float sum = 0;
    float weight = 0;
    for (const std::uint32_t row : node) {
      sum += problem_[row].weight * problem_[row].target;
      weight += problem_[row].weight;
    }
    return sum / weight;
  }

  void Center(NodeSpan node) {
    const float mean = Mean(node);
    for (std::size_t i = 0; i < node.size(); ++i)
      moments_[i] = weights_[i] * (problem_[node[i]].target - mean);
  }

  // The moments sum to zero, so those on the left say how far the two sides' means lie apart.
  float ExplainedSquares(std::uint8_t last_left) const {
    const auto [size, weight] = runs_.front();
    const float moment = std::transform_reduce(
        codes_.data(), codes_.data() + size, moments_.data(), 0.0F, std::plus<>(),
        [=](std::uint8_t code, float own) { return static_cast<float>(code <= last_left) * own; });
    const float left = LeftWeight(0, size, last_left);
    return moment * moment / std::max(left * (weight - left), 1e-20F);
  }

  std::size_t MakeLeaf(NodeSpan node) {
    if (problem_.regresses()) {
      leaves_.push_back(Mean(node));
      return leaves_.size() - 1;
    }
    if (IsPure(node)) return problem_[node.front()].label;
    leaves_.resize(leaves_.size() + problem_.classes());
    const std::span<float> shares = std::span(leaves_).last(problem_.classes());
    for (const std::uint32_t row : node) shares[problem_[row].label] += problem_[row].weight;
    Normalize(shares);
    return leaves_.size() / problem_.classes() - 1;
  }

  const Problem& problem_;
  const Bins& bins_;
  Random random_;
  Indices columns_;
  // Nodes come from left to right, so those that start before the end of one in which a column was
  // constant lie within it.
  std::vector<const std::uint32_t*> constant_until_;
  bool weighted_ = false;
  std::size_t tries_;
  std::vector<float> leaves_;
  // These describe the node that is being split.
  std::vector<Run> runs_;
  std::vector<std::uint8_t> codes_;
  std::vector<float> weights_;
  std::vector<float> moments_;  // Each is a weight times the target less the node's mean.
};

}  // namespace

std::vector<ScorerPtr> FitExtraTrees(const Problem& problem, std::span<const std::size_t> folds,
                                     std::size_t trees, const Context& context) {
  const Bins bins(problem.x(), context);
  const auto rows = Map(folds, [&](std::size_t fold) { return problem.TrainingRows(fold); });
  std::vector<std::optional<std::pair<Tree, std::vector<float>>>> grown(trees * folds.size());
  try {
    context.ForSteps(grown.size(), [&](std::size_t job, const Context& /*step*/) {
      const std::size_t f = job % folds.size();
      ExtraTree grower(problem, bins, problem.random().Fork(folds[f]).Fork(job / folds.size()));
      Tree tree = grower.Grow(rows[f]);
      grown[job].emplace(std::move(tree), grower.TakeLeaves());
    });
  } catch (const OutOfTime&) {
    if (Contains(Map(std::span(grown).first(folds.size()), [](auto& one) { return !one; }), true))
      throw;
  }
  return Map(Iota(folds.size()), [&](std::size_t f) -> ScorerPtr {
    const auto forest = std::make_shared<Forest>(Forest::Output::kMean, problem.classes());
    for (std::size_t job = f; job < grown.size(); job += folds.size()) {
      if (auto& one = grown[job])
        forest->Add(std::move(one->first), one->second, problem.classes());
    }
    return forest;
  });
}

}  // namespace poolwise
