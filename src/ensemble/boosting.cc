#include "ensemble/boosting.h"

#include <fmt/format.h>

#include "learners/boosting/booster.h"

namespace poolwise {
namespace {

// Quick boosting holds out at least this many rows, and this share of them, to see when to stop.
constexpr std::size_t kMinHeldOutRows = 400;
constexpr double kMinHeldOutShare = 0.05;

// A class that lies within one fold is trained on all the same, so that every fit sees every class.
Holdout HoldOut(const BinnedProblem& problem, std::size_t fold) {
  const auto label = [&](std::size_t row) {
    return problem.regression ? 0 : static_cast<std::size_t>(problem.rows.targets[row]);
  };
  Indices rows_outside(problem.classes);
  for (std::size_t row = 0; row < problem.rows.size(); ++row)
    rows_outside[label(row)] += problem.folds[row] != fold ? 1 : 0;
  Holdout holdout;
  for (std::size_t row = 0; row < problem.rows.size(); ++row) {
    const bool held_out = problem.folds[row] == fold && rows_outside[label(row)] > 0;
    (held_out ? holdout.held_out : holdout.training).push_back(row);
  }
  return holdout;
}

// Groups can make folds very uneven. Quick boosting takes the last folds first, which have the
// smallest groups, and holds out one with most of the rows only if nothing else can be.
std::vector<Holdout> Holdouts(const BinnedProblem& problem, Effort effort) {
  if (effort == Effort::kThorough)
    return Map(Iota(problem.scored_folds),
               [&](std::size_t fold) { return HoldOut(problem, fold); });
  const auto enough = std::max(
      kMinHeldOutRows,
      static_cast<std::size_t>(kMinHeldOutShare * static_cast<double>(problem.rows.size())));
  std::vector<Holdout> holdouts;
  for (std::size_t fold = problem.scored_folds, rows = 0; fold-- > 0 && rows < enough;) {
    Holdout holdout = HoldOut(problem, fold);
    if (rows > 0 && holdout.held_out.size() > holdout.training.size()) continue;
    rows += holdout.held_out.size();
    holdouts.push_back(std::move(holdout));
  }
  return holdouts;
}

std::unique_ptr<Loss> LossOf(const BinnedProblem& problem) {
  if (problem.regression) return std::make_unique<HuberLoss>(*problem.regression);
  return std::make_unique<LogLoss>(problem.classes);
}

}  // namespace

std::size_t StoppingFolds(std::size_t rows) {
  constexpr std::size_t kMaxFolds = 10;
  return std::min(rows / (kMinHeldOutRows + 1), kMaxFolds);
}

ValidatedBoosting::ValidatedBoosting(const BinnedProblem& problem, Effort effort,
                                     const Context& context)
    : problem_(problem),
      effort_(effort),
      loss_(LossOf(problem)),
      settings_(problem.regression
                    ? BoostingSettings::ForRegression(problem.rows.size(), effort)
                    : BoostingSettings::For(problem.rows.size(), loss_->outputs(), effort)),
      holdouts_(Holdouts(problem, effort)),
      stopped_(
          BoostUntilStalled(problem.rows, holdouts_, *loss_, settings_, problem.random, context)) {}

std::string ValidatedBoosting::settings() const {
  return fmt::format("rounds={} leaves={}", stopped_.rounds, settings_.max_leaves);
}

std::vector<float> ValidatedBoosting::HeldOut() const {
  std::vector<float> held_out(problem_.rows.size(), std::nanf(""));
  // Two classes have one score, which is the log-odds of the second.
  std::vector<float> logits(problem_.classes);
  const std::span<float> scored = std::span(logits).last(loss_->outputs());
  for (std::size_t h = 0; h < holdouts_.size(); ++h) {
    const Indices& rows = holdouts_[h].held_out;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (std::size_t k = 0; k < scored.size(); ++k)
        scored[k] = stopped_.sharpness * stopped_.held_out_scores[h][i][k];
      held_out[rows[i]] =
          problem_.regression
              ? scored.front()
              : SoftmaxAt(logits, static_cast<std::size_t>(problem_.rows.targets[rows[i]]));
    }
  }
  return held_out;
}

ScorerPtr ValidatedBoosting::Refit(const Context& context) const {
  if (stopped_.trees.size() == 1 && effort_ == Effort::kQuick) {
    return Calibrated(
        RefitLeaves(problem_.rows, stopped_.trees.front(), *loss_, settings_, context));
  }
  return Calibrated(Boost(problem_.rows, stopped_, *loss_, settings_, problem_.random, context));
}

ScorerPtr ValidatedBoosting::Calibrated(std::vector<BoostedTree> trees) const {
  for (BoostedTree& tree : trees) {
    for (float& value : tree.values.cells()) value *= stopped_.sharpness;
  }
  return std::make_shared<BoostedTrees>(std::move(trees), problem_.classes);
}

Fitted FitBoosting(const BinnedProblem& problem, std::optional<Clock::time_point> deadline,
                   const Context& context) {
  Fitted fitted{std::string(kBoosting), nullptr, {{std::string(kBoosting)}}};
  try {
    const ValidatedBoosting boosting(problem, Effort::kQuick, Context(context, 0.8, deadline));
    fitted.members.front().settings = boosting.settings();
    fitted.classifier = boosting.Without(0);
    fitted.held_out = boosting.HeldOut();
    fitted.classifier = boosting.Refit(Context(context, 0.2, deadline));
  } catch (const OutOfTime&) {
    fitted.notes = {
        fitted.classifier
            ? "boosting was cut short, for lack of time"
            : "there was no time for any tree, so the model predicts the same for every row"};
  }
  if (!fitted.classifier) {
    fitted.classifier = std::make_shared<BoostedTrees>(
        std::vector{PriorTree(problem.rows, *LossOf(problem))}, problem.classes);
  }
  return fitted;
}

}  // namespace poolwise
