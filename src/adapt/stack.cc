#include "adapt/stack.h"

#include <cmath>
#include <limits>

namespace poolwise {
namespace {

constexpr std::size_t kOpinions = Opinions::kCount;
constexpr std::size_t kWeights = OpinionStack::kWeights;

// Holds the gradient and the Gauss-Newton curvature of the loss over some batches.
struct Expansion {
  void Add(const StackExample& example, const OpinionStack& stack);
  void Add(const Expansion& other) {
    std::ranges::transform(gradient, other.gradient, gradient.begin(), std::plus<>());
    std::ranges::transform(curvature.cells(), other.curvature.cells(), curvature.data(),
                           std::plus<>());
    weight += other.weight;
  }

  std::vector<double> gradient = std::vector<double>(kWeights);
  Matrix<double> curvature{kWeights, kWeights};
  double weight = 0;
};

void Expansion::Add(const StackExample& example, const OpinionStack& stack) {
  // A class less likely than this adds next to nothing to the curvature.
  constexpr float kNegligible = 0.002F;
  const TrialBatch& batch = *example.batch;
  const auto& scores = example.opinions.scores;
  const Probabilities predicted =
      batch.Tilted(stack.Apply(example.opinions, example.chance_of_skew));
  std::array<double, kOpinions> slopes{};
  std::array<std::array<double, kOpinions>, kOpinions> products{};
  for (std::size_t row = 0; row < predicted.rows(); ++row) {
    const std::span<const float> own = predicted[row];
    const double right = own[batch.labels[row]];
    const double row_weight = batch.weight * batch.row_weights[row] * right / (right + kLossFloor);
    std::array<double, kOpinions> means{};
    for (std::size_t e = 0; e < kOpinions; ++e) {
      means[e] = Dot(own, scores[e][row]);
      slopes[e] += row_weight * (means[e] - scores[e][row][batch.labels[row]]);
    }
    for (std::size_t c = 0; c < own.size(); ++c) {
      if (own[c] < kNegligible) continue;
      std::array<double, kOpinions> gaps{};
      for (std::size_t e = 0; e < kOpinions; ++e) gaps[e] = scores[e][row][c] - means[e];
      for (std::size_t e = 0; e < kOpinions; ++e) {
        const double factor = row_weight * own[c] * gaps[e];
        for (std::size_t f = 0; f < kOpinions; ++f) products[e][f] += factor * gaps[f];
      }
    }
  }
  const auto share = [&](std::size_t i) {
    return i < kOpinions ? 1 - example.chance_of_skew : example.chance_of_skew;
  };
  for (std::size_t i = 0; i < kWeights; ++i) {
    gradient[i] += share(i) * slopes[i % kOpinions];
    for (std::size_t j = 0; j < kWeights; ++j)
      curvature[i][j] += share(i) * share(j) * products[i % kOpinions][j % kOpinions];
  }
  weight += batch.weight;
}

// A model that is trained without a domain leans away from that domain's classes. A negative weight
// would turn that into a gain in the trials, which no new domain would repeat.
double LowestWeight(std::size_t opinion) {
  constexpr double kLowestOnBlend = -0.8;  // The blend starts with a weight of 1.
  if (opinion == Opinions::kBlend) return kLowestOnBlend;
  return opinion <= Opinions::kLikeliestShares ? 0 : -std::numeric_limits<double>::infinity();
}

// Finds, by coordinate descent, what to subtract from the weights without crossing their bounds.
std::vector<double> BoundedStep(const Expansion& sum, std::span<const double> weights) {
  constexpr int kSweeps = 200;
  std::vector<double> step(kWeights);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::size_t i = 0; i < kWeights; ++i) {
      step[i] =
          std::min(step[i] + (sum.gradient[i] - Dot(sum.curvature[i], step)) / sum.curvature[i][i],
                   weights[i] - LowestWeight(i % kOpinions));
    }
  }
  return step;
}

// Takes one Newton step on every fold but `skipped`.
OpinionStack Step(OpinionStack stack, std::span<const Expansion> folds, std::size_t skipped) {
  // A few domains are little to learn from. One penalty draws the weights to the blend alone, and
  // the other draws the two sets of weights to each other.
  constexpr double kRidge = 0.015;
  constexpr double kTie = 0.03;
  constexpr double kMaxStep = 0.4;
  Expansion sum;
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    if (fold != skipped) sum.Add(folds[fold]);
  }
  std::vector<double>& weights = stack.weights;
  for (std::size_t i = 0; i < kWeights; ++i) {
    const std::size_t twin = (i + kOpinions) % kWeights;
    sum.gradient[i] += sum.weight * (kRidge * weights[i] + kTie * (weights[i] - weights[twin]));
    sum.curvature[i][i] += sum.weight * (kRidge + kTie);
    sum.curvature[i][twin] -= sum.weight * kTie;
  }
  sum.gradient = BoundedStep(sum, weights);
  const double longest =
      std::ranges::max(Map(sum.gradient, [](double one) { return std::abs(one); }));
  for (std::size_t i = 0; i < kWeights; ++i)
    weights[i] -= sum.gradient[i] / std::max(longest / kMaxStep, 1.0);
  return stack;
}

}  // namespace

Probabilities OpinionStack::Apply(const Opinions& opinions, double chance_of_skew,
                                  double strength) const {
  Matrix<float> logits = opinions.scores[Opinions::kBlend];
  const std::span<float> sums = logits.cells();
  for (std::size_t e = 0; e < kOpinions; ++e) {
    const auto factor = static_cast<float>(
        strength * std::lerp(weights[e], weights[kOpinions + e], chance_of_skew));
    const std::span<const float> scores = opinions.scores[e].cells();
    for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += factor * scores[i];
  }
  return Softmax(std::move(logits));
}

// A fold is left out by one Newton step from the full fit, as in approximate cross-validation.
LearnedStack LearnStack(std::span<const StackExample> examples, std::size_t folds,
                        const Context& context) {
  constexpr int kSteps = 4;
  LearnedStack learned;
  std::vector<Expansion> expansions;
  for (int step = 0; step <= kSteps; ++step) {
    if (step > 0) learned.stack = Step(learned.stack, expansions, folds);
    expansions.assign(folds, {});
    context.For(folds, [&](std::size_t fold) {
      for (const StackExample& example : examples) {
        if (example.batch->fold == fold) expansions[fold].Add(example, learned.stack);
      }
    });
  }
  learned.without_fold =
      Map(Iota(folds), [&](std::size_t fold) { return Step(learned.stack, expansions, fold); });
  return learned;
}

}  // namespace poolwise
