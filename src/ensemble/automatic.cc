// `auto`: every member predicts the rows it did not see, and those predictions set the weights.
#include <cmath>

#include "base/fail.h"
#include "ensemble/boosting.h"
#include "ensemble/classifiers.h"
#include "ensemble/expert_weights.h"
#include "ensemble/methods.h"
#include "learners/trees/extra_trees.h"
#include "simd/probabilities.h"

namespace poolwise {
namespace {

// Budgets in rows. Learners that keep rows grow with their square; the pair learners' fits grow
// with rows times classes.
constexpr double kTuningRows = 5'000;  // for two classes
constexpr std::size_t kKeptRows = 25'000;
constexpr std::size_t kPairRows = 3'000'000;
// In a regression most rows become support vectors and networks train for longer, so its budgets
// are lower.
constexpr std::size_t kRegressionTuningRows = 1'500;
constexpr std::size_t kRegressionKeptRows = 10'000;
constexpr std::size_t kRegressionRows = 20'000;

// A member after cross-validation.
struct Candidate {
  std::vector<ScorerPtr> by_fold;                  // whole classifiers
  std::function<ScorerPtr(const Context&)> refit;  // on all rows
  Matrix<float> evidence;
  std::optional<Tuned> tuned;
  std::string settings;
  std::vector<std::string> notes;
};

class Automatic {
 public:
  Automatic(const Problem& problem, const BinnedProblem* binned, const TrainOptions& options,
            std::optional<Clock::time_point> deadline)
      : problem_(problem),
        binned_(binned),
        options_(options),
        deadline_(deadline),
        names_(LearnerNames(options, problem.task())),
        candidates_(names_.size()),
        scored_(Where(problem.size(), [&](std::size_t row) {
          return problem[row].fold < problem.scored_folds();
        })) {}

  Fitted Fit(const Context& context) {
    TryAll(Context(context, 0.8));
    const Indices finished =
        Where(names_.size(), [&](std::size_t i) { return candidates_[i].has_value(); });
    std::vector<Matrix<float>> evidence;
    for (const std::size_t i : finished) evidence.push_back(std::move(candidates_[i]->evidence));
    const ExpertWeights pool = FitExpertWeights(problem_, scored_, evidence, context);
    std::vector<double> weights(names_.size());
    for (std::size_t k = 0; k < finished.size(); ++k) weights[finished[k]] = pool.weights[k];

    const Indices kept = Where(names_.size(), [&](std::size_t i) { return weights[i] > 0; });
    std::vector<ScorerPtr> members(kept.size());
    context.For(kept.size(), [&](std::size_t k) {
      members[k] =
          Refit(kept[k], Context(context, 0.2 / static_cast<double>(kept.size()), deadline_));
    });
    Fitted fitted = Summarize(weights);
    fitted.held_out = HeldOut(pool, evidence);
    fitted.classifier = std::make_shared<ProductOfExperts>(
        std::move(members),
        Map(kept, [&](std::size_t i) { return static_cast<float>(weights[i]); }),
        std::vector<float>(pool.biases.begin(), pool.biases.end()), problem_.task());
    return fitted;
  }

 private:
  // Under a time limit the members take turns, the cheapest and the most useful first, and each may
  // use a share of what is left. Otherwise they run side by side, the slowest first.
  void TryAll(const Context& context) {
    const auto order_like = [&](std::initializer_list<std::string_view> order) {
      return OrderBy(names_.size(), [&](std::size_t i) { return IndexOf(order, names_[i]); });
    };
    if (!deadline_) {
      const Indices order = order_like({"svm", "mlp", kExtraTrees, kBoosting});
      context.ForSteps(order.size(),
                       [&](std::size_t k, const Context& step) { Try(order[k], step); });
      return;
    }
    const Indices order =
        order_like({"lda", "ridge", kBoosting, kExtraTrees, "svm", "knn", "logistic"});
    const Clock::time_point end = *deadline_ - (*deadline_ - Clock::now()) / 5;
    for (const std::size_t i : order) {
      const Clock::time_point now = Clock::now();
      const Clock::time_point stop =
          i == order.back() ? end : now + (end - now) / (names_[i] == kExtraTrees ? 4 : 2);
      try {
        Try(i, Context(context, 1 / static_cast<double>(order.size()), stop), &context);
      } catch (const OutOfTime&) {
        candidates_[i].reset();
      }
    }
  }

  // Scoring runs under `untimed`, if given, so that a member that stopped at its deadline counts.
  void Try(std::size_t i, const Context& context, const Context* untimed = nullptr) {
    Candidate candidate;
    if (names_[i] == kExtraTrees) {
      candidate = TryExtraTrees(context);
    } else if (names_[i] == kBoosting) {
      candidate = TryBoosting(context);
    } else {
      candidate = TryPairLearner(*FindLearner(names_[i], problem_.task()), context);
    }
    candidate.evidence = Matrix<float>(scored_.size(), problem_.classes());
    const Context scoring(untimed != nullptr ? *untimed : context, 0, deadline_);
    ScoreOutOfFold(
        problem_, candidate.by_fold, scoring,
        [&](auto rows, Matrix<float> probabilities) {
          if (!problem_.regresses())
            simd::LogWithFloor(ProductOfExperts::kFloor, probabilities.cells());
          for (std::size_t k = 0; k < rows.size(); ++k) {
            const auto out =
                candidate.evidence[std::ranges::lower_bound(scored_, rows[k]) - scored_.begin()];
            for (std::size_t c = 0; c < out.size(); ++c) out[c] = probabilities[c][k];
          }
        },
        names_[i] == kBoosting ? &binned_->rows.table : nullptr);
    candidate.by_fold.resize(1);
    candidates_[i] = std::move(candidate);
  }

  Candidate TryExtraTrees(const Context& context) const {
    const std::size_t trees = DivideUp(options_.trees, SparesFew() ? 2 : 4);
    return {FitExtraTrees(problem_, Iota(problem_.scored_folds()), trees, context),
            [this](const Context& step) {
              return FitExtraTrees(problem_, kAllRows, options_.trees, step).front();
            }};
  }

  Candidate TryBoosting(const Context& context) const {
    const auto boosting = std::make_shared<ValidatedBoosting>(*binned_, Effort::kThorough, context);
    return {.by_fold = Map(Iota(problem_.scored_folds()),
                           [&](std::size_t fold) { return boosting->Without(fold); }),
            .refit = [boosting](const Context& step) { return boosting->Refit(step); },
            .settings = boosting->settings()};
  }

  std::size_t MaxRows(const Learner& learner) const {
    if (problem_.regresses()) return learner.keeps_rows ? kRegressionKeptRows : kRegressionRows;
    const std::size_t classes = problem_.classes();
    return learner.keeps_rows ? kKeptRows : std::max(kPairRows / (classes + 9), 40 * classes);
  }

  Candidate TryPairLearner(const Learner& learner, const Context& context) {
    const bool regress = problem_.regresses();
    const std::size_t classes = problem_.classes();
    const std::vector<BinaryTask> pairs = regress ? EachAgainstRest(1) : AllPairs(classes);
    const std::size_t max_rows = MaxRows(learner);
    Candidate candidate;
    std::shared_ptr<const Problem> rows(std::shared_ptr<void>(), &problem_);
    if (problem_.size() > max_rows) {
      rows = std::make_shared<Problem>(problem_.Take(problem_.SampleRows(max_rows)));
      candidate.notes.push_back(
          fmt::format("{} learned from {} of the rows", learner.name, rows->size()));
    }

    const std::vector<Setting> settings = SettingsFor(learner, options_, *rows);
    Tuned tuned{&learner,
                Map(pairs, [&](BinaryTask pair) { return Assignment{pair, settings.front()}; })};
    // More classes make each pair smaller, and so leave time for more rows.
    const auto tuning_rows =
        regress
            ? kRegressionTuningRows
            : std::min(kKeptRows, static_cast<std::size_t>(
                                      kTuningRows * std::sqrt(static_cast<double>(classes) / 2)));
    if (settings.size() > 1) {
      Problem sample = rows->Take(rows->SampleRows(tuning_rows));
      sample.ScoreMoreFolds(tuning_rows / 2);
      std::atomic<std::size_t> unconverged = 0;
      // A grid that the user chose is searched whole.
      const bool cut = learner.slows_down && classes <= 2 && !options_.paper_grids &&
                       !options_.grids.contains(std::string(learner.name));
      tuned = Tune(learner, {sample, Context(context, 0.6), unconverged, cut}, pairs, settings,
                   options_.tune_per_pair);
    }
    const auto scorers = learner.fit({*rows, Context(context, 0.3), unconverged_},
                                     tuned.assignments, Iota(problem_.scored_folds()));
    if (!regress && (settings.size() == 1 || problem_.size() > tuning_rows))
      tuned.validations = ValidatePairs(problem_, scorers, context);

    const auto couple = [=, validations = tuned.validations](ScorerPtr scorer) -> ScorerPtr {
      if (regress) return scorer;
      return std::make_shared<BinaryEnsemble>(
          classes, false,
          std::vector{BinaryEnsemble::Member::Whole(std::move(scorer), validations)});
    };
    candidate.by_fold = Map(scorers, std::cref(couple));
    candidate.refit = [=, this, &learner, assignments = tuned.assignments](const Context& step) {
      return couple(learner.fit({*rows, step, unconverged_}, assignments, kAllRows).front());
    };
    if (learner.averages_folds) {
      candidate.refit = [scorers](const Context&) {
        return std::make_shared<ProductOfExperts>(
            scorers, std::vector(scorers.size(), 1 / static_cast<float>(scorers.size())),
            std::vector{0.0F}, Task::kRegress);
      };
    }
    candidate.settings = CommonSetting(tuned);
    if (!regress) candidate.tuned = std::move(tuned);
    return candidate;
  }

  // So few rows are held out that fitting again with them would change nothing.
  bool SparesFew() const { return 10 * scored_.size() <= problem_.size(); }

  ScorerPtr Refit(std::size_t i, const Context& context) {
    Candidate& candidate = *candidates_[i];
    if (SparesFew()) return candidate.by_fold.front();
    try {
      return candidate.refit(context);
    } catch (const OutOfTime&) {
      candidate.notes.push_back(names_[i] + " was not fitted again on all rows, for lack of time");
      return candidate.by_fold.front();
    }
  }

  std::vector<float> HeldOut(const ExpertWeights& pool,
                             std::span<const Matrix<float>> evidence) const {
    std::vector<float> held_out(problem_.size(), std::nanf(""));
    std::vector<float> logits(problem_.classes());
    for (std::size_t i = 0; i < scored_.size(); ++i) {
      for (std::size_t c = 0; c < logits.size(); ++c) {
        double logit = pool.biases[c];
        for (std::size_t k = 0; k < evidence.size(); ++k)
          logit += pool.weights[k] * evidence[k][i][c];
        logits[c] = static_cast<float>(logit);
      }
      held_out[scored_[i]] =
          problem_.regresses() ? logits.front() : SoftmaxAt(logits, problem_[scored_[i]].label);
    }
    return held_out;
  }

  Fitted Summarize(const std::vector<double>& weights) const {
    Fitted fitted{"auto"};
    std::vector<Tuned> tuned;
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const std::optional<Candidate>& candidate = candidates_[i];
      fitted.members.push_back({names_[i], candidate ? candidate->settings : "", weights[i]});
      if (!candidate) {
        fitted.notes.push_back(names_[i] + " was left out, for lack of time");
        continue;
      }
      if (candidate->tuned) tuned.push_back(*candidate->tuned);
      if (weights[i] > 0) std::ranges::copy(candidate->notes, std::back_inserter(fitted.notes));
    }
    fitted.pairs = DescribeWinners(tuned);
    if (SparesFew())
      fitted.notes.push_back(fmt::format("{} rows only set the members' weights", scored_.size()));
    NoteUnconverged(unconverged_, fitted.notes);
    return fitted;
  }

  const Problem& problem_;
  const BinnedProblem* binned_;
  const TrainOptions& options_;
  std::optional<Clock::time_point> deadline_;
  std::vector<std::string> names_;
  std::vector<std::optional<Candidate>> candidates_;
  Indices scored_;
  std::atomic<std::size_t> unconverged_ = 0;
};

}  // namespace

Fitted FitAutomatic(const Problem& problem, const BinnedProblem* binned,
                    const TrainOptions& options, std::optional<Clock::time_point> deadline,
                    const Context& context) {
  return Automatic(problem, binned, options, deadline).Fit(context);
}

}  // namespace poolwise
