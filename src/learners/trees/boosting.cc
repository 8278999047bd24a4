#include <algorithm>
#include <cmath>
#include <deque>

#include "learners/trees/best_split.h"
#include "learners/trees/ensembles.h"
#include "learners/trees/forest.h"
#include "simd/probabilities.h"

namespace poolwise {
namespace {

constexpr std::size_t kBlockRows = 256;
constexpr std::size_t kRoundsPerStep = 10;
constexpr std::size_t kMaxRounds = 1000;
constexpr double kRowShare = 0.9;
constexpr float kLargestStep = 1;
constexpr simd::SplitRule kRule{.ridge = 0.5F, .min_mass = 0.3F};
constexpr double kMinGain = 1e-3;

// More rows can support finer bins and deeper trees.
std::size_t BinCount(const Problem& problem) {
  return std::clamp<std::size_t>(problem.size() / 6, 32, simd::kBins);
}
std::size_t Depth(const Problem& problem) {
  return static_cast<std::size_t>(std::clamp(std::log2(problem.size()) - 5, 3.0, 11.0));
}

class Booster {
 public:
  Booster(const Problem& problem, const Bins& bins, std::size_t fold, const Context& context)
      : problem_(problem),
        bins_(bins),
        fold_(fold),
        context_(context),
        random_(problem.random().Fork(fold)),
        logits_(problem.size(), problem.classes()),
        gradients_(problem.size(), simd::TargetWidth(problem.classes())),
        masses_(problem.size()),
        finder_(bins, gradients_, masses_, context),
        rows_(problem.TrainingRows(fold)),
        columns_(Iota(bins.columns())) {
    std::vector<float> priors(problem.classes());
    for (const std::size_t row : rows_) priors[problem[row].label] += problem[row].weight;
    for (float& prior : priors) prior = std::log(prior);
    Apply({.root = ~0}, std::move(priors));
  }

  void Round() {
    const std::size_t classes = problem_.classes();
    std::vector<std::uint32_t> rows(rows_.size());
    std::size_t drawn = 0;
    for (const std::size_t row : rows_) {
      rows[drawn] = static_cast<std::uint32_t>(row);
      drawn += random_.Uniform() < kRowShare || drawn == 0 ? 1 : 0;
    }
    rows.resize(drawn);
    const std::size_t depth = Depth(problem_);
    const auto width = static_cast<double>(columns_.size());
    const auto tries =
        static_cast<std::size_t>(std::ceil(std::min(width / 2, 2 * std::sqrt(width))));
    const auto choose = [&](NodeSpan node, std::size_t level) -> std::optional<Split> {
      if (level == depth || node.size() < 4) return std::nullopt;
      for (std::size_t i = 0; i < tries; ++i) {
        std::swap(columns_[i], columns_[i + random_.Below(columns_.size() - i)]);
      }
      return finder_.Find(node, std::span(columns_).first(tries), kRule, kMinGain);
    };
    // One tree serves few of many classes, so each must move further when its turn comes.
    const float rate = 0.15F * std::clamp(std::sqrt(static_cast<float>(classes) / 6), 1.0F, 2.5F);
    // A Newton step for each class. A gradient g = w (y - p) has the curvature |g| (1 - |g| / w).
    std::vector<float> leaves;
    std::vector<float> curvatures(classes);
    const auto make_leaf = [&](NodeSpan node) {
      leaves.resize(leaves.size() + classes);
      float* steps = &leaves[leaves.size() - classes];
      std::ranges::fill(curvatures, kRule.ridge);
      for (const std::uint32_t row : node) {
        const float inverse_weight = 1 / problem_[row].weight;
        const float* gradient = gradients_[row].data();
        for (std::size_t k = 0; k < classes; ++k) {
          steps[k] += gradient[k];
          curvatures[k] += std::abs(gradient[k]) * (1 - std::abs(gradient[k]) * inverse_weight);
        }
      }
      for (std::size_t k = 0; k < classes; ++k) {
        steps[k] = std::clamp(rate * steps[k] / curvatures[k], -kLargestStep, kLargestStep);
      }
      return leaves.size() / classes - 1;
    };
    Tree tree = GrowTree(bins_, std::move(rows), choose, make_leaf);
    Apply(std::move(tree), std::move(leaves));
  }

  double HeldOutLoss() const {
    double loss = 0;
    for (const std::size_t row : problem_.HeldOutRows(fold_)) {
      const Problem::Row& own = problem_[row];
      loss -= own.weight *
              std::log(std::max(1.0 - gradients_[row][own.label] / own.weight, 0.0) + 1e-3);
    }
    return loss;
  }

  ScorerPtr Finish(std::size_t rounds) {
    const auto forest = std::make_shared<Forest>(Forest::Output::kSoftmax, problem_.classes());
    for (std::size_t i = 0; i <= rounds; ++i)
      forest->Add(std::move(trees_[i].first), trees_[i].second);
    return forest;
  }

 private:
  // Adds a tree to every row's logits, and finds the gradients there.
  void Apply(Tree tree, std::vector<float> leaves) {
    const std::size_t classes = problem_.classes();
    const auto cells = static_cast<double>(problem_.size() * (classes + 10));
    context_.ForWork(DivideUp(problem_.size(), kBlockRows), 10 * cells, [&](std::size_t block) {
      const std::size_t begin = block * kBlockRows;
      const std::size_t end = std::min(problem_.size(), begin + kBlockRows);
      std::array<std::uint32_t, kBlockRows> found{};
      tree.FindLeaves(problem_.x().Rows(begin, end), found);
      simd::AddRows({leaves.data(), leaves.size() / classes, classes}, found,
                    logits_.Rows(begin, end));
      Matrix<float> probabilities(classes, kBlockRows);
      for (std::size_t row = begin; row < end; ++row) {
        for (std::size_t k = 0; k < classes; ++k) probabilities[k][row - begin] = logits_[row][k];
      }
      simd::Softmax(probabilities);
      for (std::size_t row = begin; row < end; ++row) {
        const float weight = problem_[row].weight;
        float squares = 0;
        for (std::size_t k = 0; k < classes; ++k) {
          const float probability = probabilities[k][row - begin];
          gradients_[row][k] = -weight * probability;
          squares += probability * probability;
        }
        gradients_[row][problem_[row].label] += weight;
        masses_[row] = weight * std::max(1 - squares, 1e-4F);  // the Hessian's trace
      }
    });
    trees_.emplace_back(std::move(tree), std::move(leaves));
  }

  const Problem& problem_;
  const Bins& bins_;
  std::size_t fold_;
  const Context& context_;
  Random random_;
  Matrix<float> logits_;
  Matrix<float> gradients_;
  std::vector<float> masses_;
  SplitFinder finder_;
  Indices rows_;
  Indices columns_;
  std::vector<std::pair<Tree, std::vector<float>>> trees_;  // the first holds the priors
};

}  // namespace

BoostedFolds BoostWithEarlyStopping(const Problem& problem, const Context& context) {
  const Bins bins(problem.x(), BinCount(problem), context);
  std::deque<Booster> boosters;
  for (std::size_t fold = 0; fold < problem.scored_folds(); ++fold) {
    boosters.emplace_back(problem, bins, fold, context);
  }
  std::vector<double> losses = Map(boosters, [](const Booster& one) { return one.HeldOutLoss(); });
  double best_loss = Sum(losses);
  const auto held_out = Sum(Map(
      Iota(boosters.size()), [&](std::size_t fold) { return problem.HeldOutRows(fold).size(); }));
  std::size_t best = 0;
  try {
    for (std::size_t rounds = 0;
         rounds < std::min(kMaxRounds, best + 2 * kRoundsPerStep + best / 10);) {
      context.For(boosters.size(), [&](std::size_t fold) {
        for (std::size_t i = 0; i < kRoundsPerStep; ++i) boosters[fold].Round();
        losses[fold] = boosters[fold].HeldOutLoss();
      });
      rounds += kRoundsPerStep;
      // Most runs stop early, so the bar moves fastest at first.
      context.Advance(std::sqrt(static_cast<double>(rounds) / kMaxRounds) -
                      std::sqrt(static_cast<double>(rounds - kRoundsPerStep) / kMaxRounds));
      if (Sum(losses) < best_loss - 4e-3 * std::abs(best_loss) - 1e-4 * held_out) {
        best_loss = Sum(losses);
        best = rounds;
      }
    }
  } catch (const OutOfTime&) {
    if (best == 0) throw;
  }
  BoostedFolds folds{{}, best};
  for (Booster& booster : boosters) folds.scorers.push_back(booster.Finish(best));
  return folds;
}

ScorerPtr Boost(const Problem& problem, std::size_t rounds, const Context& context) {
  const Bins bins(problem.x(), BinCount(problem), context);
  Booster booster(problem, bins, kNoFold, context);
  for (std::size_t i = 0; i < rounds; ++i) {
    booster.Round();
    context.Advance(1 / static_cast<double>(rounds));
  }
  return booster.Finish(rounds);
}

}  // namespace poolwise
