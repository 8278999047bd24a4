#include "ensemble/boosting.h"

#include <fmt/format.h>

#include "learners/boosting/booster.h"

namespace poolwise {
namespace {

// A class that lies within one fold is trained on all the same, so that every fit sees every class.
std::vector<Holdout> Holdouts(const BinnedProblem& problem) {
  const auto label = [&](std::size_t row) {
    return static_cast<std::size_t>(problem.rows.targets[row]);
  };
  return Map(Iota(problem.scored_folds), [&](std::size_t fold) {
    Indices rows_outside(problem.classes);
    for (std::size_t row = 0; row < problem.rows.size(); ++row)
      rows_outside[label(row)] += problem.folds[row] != fold ? 1 : 0;
    Holdout holdout;
    for (std::size_t row = 0; row < problem.rows.size(); ++row) {
      const bool held_out = problem.folds[row] == fold && rows_outside[label(row)] > 0;
      (held_out ? holdout.held_out : holdout.training).push_back(row);
    }
    return holdout;
  });
}

}  // namespace

ValidatedBoosting::ValidatedBoosting(const BinnedProblem& problem, Effort effort,
                                     const Context& context)
    : problem_(problem),
      effort_(effort),
      loss_(problem.classes),
      settings_(BoostingSettings::For(problem.rows.size(), loss_.outputs(), effort)),
      stopped_(BoostUntilStalled(problem.rows, Holdouts(problem), loss_, settings_, problem.random,
                                 context)) {}

std::string ValidatedBoosting::settings() const {
  return fmt::format("rounds={} leaves={}", stopped_.rounds, settings_.max_leaves);
}

ScorerPtr ValidatedBoosting::Refit(const Context& context) const {
  if (problem_.scored_folds == 1 && effort_ == Effort::kQuick) {
    return Calibrated(
        RefitLeaves(problem_.rows, stopped_.trees.front(), loss_, settings_, context));
  }
  // More rows bear a few more rounds.
  return Calibrated(Boost(problem_.rows, stopped_.rounds + stopped_.rounds / 10, loss_, settings_,
                          problem_.random, context));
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
    fitted.classifier = boosting.Refit(Context(context, 0.2, deadline));
  } catch (const OutOfTime&) {
    fitted.notes = {
        fitted.classifier
            ? "boosting was cut short, for lack of time"
            : "there was no time for any tree, so the model predicts the classes' shares"};
  }
  if (!fitted.classifier) {
    fitted.classifier = std::make_shared<BoostedTrees>(
        std::vector{PriorTree(problem.rows, LogLoss(problem.classes))}, problem.classes);
  }
  return fitted;
}

}  // namespace poolwise
