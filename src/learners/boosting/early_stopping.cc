#include "learners/boosting/early_stopping.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "learners/boosting/booster.h"

namespace poolwise {
namespace {

constexpr std::size_t kRoundsPerCheck = 5;

// A booster, and the scores that it gives the rows that it does not see.
class WatchedBooster {
 public:
  WatchedBooster(const BoostingRows& rows, const Holdout& holdout, const Loss& loss,
                 const BoostingSettings& settings, Random random, const Context& context)
      : loss_(loss),
        training_(rows.Take(holdout.training)),
        held_out_(rows.Take(holdout.held_out)),
        booster_(training_, loss, settings, random, context),
        scores_(held_out_.padded(), simd::ScoreWidth(loss.outputs())),
        leaves_(held_out_.padded()) {}

  // Returns the held-out loss after `rounds` more rounds.
  double Advance(std::size_t rounds, std::size_t exploring_rounds, const Context& context) {
    for (std::size_t i = 0; i < rounds; ++i)
      booster_.Round(booster_.trees().size() <= exploring_rounds, context);
    const auto added = std::span(booster_.trees()).subspan(scored_trees_);
    context.ForBlocks(
        held_out_.padded(), kBoostingBlockRows, [&](std::size_t begin, std::size_t end) {
          for (const BoostedTree& tree : added)
            tree.AddTo(held_out_.table.codes, begin, std::span(leaves_).subspan(begin, end - begin),
                       scores_.Rows(begin, end));
        });
    scored_trees_ += added.size();
    return Total(scores_, 1);
  }

  void KeepAsBest() { best_scores_ = scores_; }
  const Matrix<float>& best_scores() const { return best_scores_; }
  double BestLoss(float sharpness) const { return Total(best_scores_, sharpness); }
  std::vector<BoostedTree> TakeTrees(std::size_t rounds) {
    booster_.trees().resize(rounds + 1);
    return std::move(booster_.trees());
  }

 private:
  double Total(const Matrix<float>& scores, float sharpness) const {
    return loss_.Total({scores, held_out_.targets.data(), held_out_.weights.data()}, sharpness);
  }

  const Loss& loss_;
  BoostingRows training_;
  BoostingRows held_out_;
  Booster booster_;
  Matrix<float> scores_;
  Matrix<float> best_scores_;
  AlignedVector<std::uint8_t> leaves_;
  std::size_t scored_trees_ = 0;
};

using Boosters = std::vector<std::unique_ptr<WatchedBooster>>;

// The penalty is a normal prior around 1, which decides when the held-out rows are few or are all
// predicted correctly.
float FitSharpness(const Boosters& boosters) {
  constexpr double kPriorDeviation = 0.1;
  const auto cost = [&](double sharpness) {
    const double loss = Sum(Map(
        boosters, [&](const auto& one) { return one->BestLoss(static_cast<float>(sharpness)); }));
    return loss + std::pow((sharpness - 1) / kPriorDeviation, 2) / 2;
  };
  // The cost is convex and nearly a parabola, so two Newton steps reach its minimum.
  constexpr double kStep = 0.05;
  double sharpness = 1;
  for (int i = 0; i < 2; ++i) {
    const double below = cost(sharpness - kStep);
    const double above = cost(sharpness + kStep);
    const double curvature = std::max(below + above - 2 * cost(sharpness), 1e-9);
    sharpness = std::clamp(sharpness - kStep * (above - below) / (2 * curvature), 0.5, 2.0);
  }
  return static_cast<float>(sharpness);
}

}  // namespace

StoppedBoosting BoostUntilStalled(const BoostingRows& rows, std::span<const Holdout> holdouts,
                                  const Loss& loss, const BoostingSettings& settings, Random random,
                                  const Context& context) {
  Boosters boosters(holdouts.size());
  context.For(holdouts.size(), [&](std::size_t i) {
    boosters[i] = std::make_unique<WatchedBooster>(rows, holdouts[i], loss, settings,
                                                   random.Fork(i), context);
  });
  // The first tree sees every feature. So do later ones until something has been learned, because
  // columns that only matter together are seldom drawn together.
  std::size_t exploring_rounds = 1;
  const auto advance = [&](std::size_t rounds) {
    std::vector<double> losses(boosters.size());
    context.For(boosters.size(), [&](std::size_t i) {
      losses[i] = boosters[i]->Advance(rounds, exploring_rounds, context);
    });
    return Sum(losses);
  };
  const auto keep = [&] { std::ranges::for_each(boosters, &WatchedBooster::KeepAsBest); };

  double best_loss = advance(0);
  keep();
  // A gain counts if it is large beside the loss now, and not tiny beside the loss at the start.
  constexpr double kNegligibleShare = 0.05;
  const double negligible = kNegligibleShare * best_loss;
  double loss_at_last_gain = best_loss;
  std::size_t best = 0;
  try {
    for (std::size_t rounds = 0, last_gain = 0;
         rounds < std::min(settings.max_rounds, last_gain + settings.patience);) {
      const double now = advance(kRoundsPerCheck);
      rounds += kRoundsPerCheck;
      context.Advance(static_cast<double>(kRoundsPerCheck) /
                      static_cast<double>(settings.max_rounds));
      if (now < best_loss) {
        best_loss = now;
        best = rounds;
        keep();
      }
      if (now < loss_at_last_gain - settings.tolerance * (now + negligible)) {
        loss_at_last_gain = now;
        last_gain = rounds;
      }
      if (last_gain == 0) exploring_rounds = rounds + kRoundsPerCheck;
    }
  } catch (const OutOfTime&) {
    if (best == 0) throw;
  }
  const float sharpness = best == 0 ? 1 : FitSharpness(boosters);
  return {Map(boosters, [&](const auto& one) { return one->TakeTrees(best); }), best,
          exploring_rounds, sharpness,
          Map(boosters, [](const auto& one) { return one->best_scores(); })};
}

std::vector<BoostedTree> Boost(const BoostingRows& rows, const StoppedBoosting& stopped,
                               const Loss& loss, const BoostingSettings& settings, Random random,
                               const Context& context) {
  const std::size_t rounds = stopped.rounds + stopped.rounds / 10;  // More rows bear a few more.
  Booster booster(rows, loss, settings, random, context);
  for (std::size_t i = 0; i < rounds; ++i) {
    booster.Round(i < stopped.exploring_rounds, context);
    context.Advance(1 / static_cast<double>(rounds));
  }
  return std::move(booster.trees());
}

std::vector<BoostedTree> RefitLeaves(const BoostingRows& rows, std::span<const BoostedTree> trees,
                                     const Loss& loss, const BoostingSettings& settings,
                                     const Context& context) {
  Descent descent(rows, loss, settings, nullptr, context);
  for (const BoostedTree& tree : trees.subspan(1)) descent.Step(tree.splits, context);
  return std::move(descent.trees());
}

}  // namespace poolwise
