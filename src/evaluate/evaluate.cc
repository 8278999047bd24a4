#include "poolwise/evaluate.h"

#include <cmath>
#include <map>

#include "base/fail.h"
#include "ensemble/folds.h"
#include "model/parts.h"
#include "model/score_keeper.h"
#include "model/target.h"
#include "poolwise/names.h"
#include "poolwise/types.h"
#include "table/labels.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

// Keeps one method's test rows, and each fold's accuracy or, in a regression, its score.
class Tally {
 public:
  Tally(const std::vector<std::string>& classes, const TrainOptions& options)
      : blank_(classes, options.metric,
               options.positive.empty() ? "" : PositiveClass(options.positive, classes)),
        all_(blank_) {}

  void AddFold(const Dataset& test, const Predictions& predictions) {
    all_.Add(predictions, *test.labels, test.weights);
    ScoreKeeper own = blank_;
    own.Add(predictions, *test.labels, test.weights);
    const ScoreCard card = own.Finish();
    by_fold_.push_back(card[predictions.regresses() ? card.metric : Metric::kAccuracy]);
  }

  MethodScore Score(const std::string& method) const {
    const ScoreCard card = all_.Finish();
    const double error = by_fold_.size() > 1 ? StandardError(by_fold_) : 0;
    const bool regress = TaskOf(card.metric) == Task::kRegress;
    return {method,
            card[Metric::kAccuracy],
            regress ? 0 : error,
            card[Metric::kBalancedAccuracy],
            card[Metric::kLogLoss],
            all_.Confusion(),
            card,
            regress ? error : 0};
  }

 private:
  ScoreKeeper blank_;
  ScoreKeeper all_;
  std::vector<double> by_fold_;
};

using NamedModels = std::vector<std::pair<std::string, Model>>;

std::string FullName(const TrainOptions& options) {
  const std::string name(NameOf(options.method));
  if (options.method == Method::kOdoao) return name + " " + options.meta;
  return options.method == Method::kOvo || options.method == Method::kOvr
             ? name + " " + LearnerNames(options).front()
             : name;
}

NamedModels TrainEveryLearner(const Dataset& data, TrainOptions options, const Context& context) {
  options.method = Method::kAuto;
  const Training training(data, options, context);
  NamedModels models = {{"auto", training.Fit(options, Context(context, 0.5))}};
  const std::vector<std::string> names = LearnerNames(options, Task::kRegress);
  for (const std::string& name : names) {
    options.learners = {name};
    models.emplace_back(
        name, training.Fit(options, Context(context, 0.5 / static_cast<double>(names.size()))));
  }
  return models;
}

NamedModels TrainEveryMethod(const Dataset& data, const TrainOptions& options,
                             const Context& context) {
  if (data.task() == Task::kRegress) return TrainEveryLearner(data, options, context);
  TrainOptions pairwise = options;
  pairwise.method = Method::kOdoao;
  pairwise.time_limit_seconds.reset();
  std::erase_if(pairwise.learners,
                [](const std::string& name) { return FindLearner(name) == nullptr; });
  const Training training(data, pairwise, context);
  if (training.problem().classes() == 1)
    Fail<DataError>("comparing methods needs two classes in every training split");
  NamedModels models;
  for (const Fitted& fitted :
       FitEveryPairwise(training.problem(), pairwise, Context(context, 0.7))) {
    models.emplace_back(fitted.name, training.Finish(fitted, pairwise, context));
  }
  // These two have tasks or grids of their own, so they share no fits.
  TrainOptions against_rest = pairwise;
  against_rest.method = Method::kOvr;
  against_rest.learners = {LearnerNames(pairwise).front()};
  models.emplace_back(FullName(against_rest), training.Fit(against_rest, Context(context, 0.15)));
  const TrainOptions automatic{.learners = options.learners,
                               .trees = options.trees,
                               .balance_classes = options.balance_classes,
                               .class_weights = options.class_weights,
                               .standardize = options.standardize,
                               .time_limit_seconds = options.time_limit_seconds,
                               .seed = options.seed,
                               .metric = options.metric,
                               .positive = options.positive};
  models.emplace_back("auto",
                      Training(data, automatic, context).Fit(automatic, Context(context, 0.15)));
  return models;
}

class Evaluator {
 public:
  Evaluator(const EvaluateOptions& options, std::vector<std::string> classes, LabelType type)
      : options_(options) {
    result_.classes = std::move(classes);
    SortClasses(result_.classes, type);
  }

  void AddSplit(const Dataset& train, const Dataset& test, const Context& context) {
    const TrainOptions& options = options_.train;
    const NamedModels models =
        options_.compare ? TrainEveryMethod(train, options, context)
                         : NamedModels{{FullName(options),
                                        Training(train, options, context).Fit(options, context)}};
    for (const auto& [name, model] : models) {
      const Runtime quiet = context.Silent();
      tallies_.try_emplace(name, result_.classes, options)
          .first->second.AddFold(test, model.Predict(test.features, quiet));
    }
    result_.rows += test.features.rows();
    result_.weighted =
        result_.weighted ||
        std::ranges::adjacent_find(test.weights, std::not_equal_to<>()) != test.weights.end();
    ++result_.folds;
  }

  Evaluation Finish() {
    for (const auto& [name, tally] : tallies_) result_.scores.push_back(tally.Score(name));
    std::ranges::stable_sort(result_.scores, std::greater<>(),
                             [](const MethodScore& one) { return GainOf(one.card); });
    return std::move(result_);
  }

 private:
  const EvaluateOptions& options_;
  Evaluation result_;
  std::map<std::string, Tally> tallies_;
};

Indices Strata(const Dataset& data) {
  if (data.task() == Task::kClassify) return Factor(*data.labels).codes;
  return StrataOf(TargetScale(*data.labels, data.weights).Standardize(*data.labels));
}

Dataset Usable(const Dataset& data, const Context& context) {
  if (!data.labels) Fail<OptionError>("evaluation needs labels; {}", GiveLabels());
  CheckDataset(data);
  return data.Take(UsableRows(data, context));
}

}  // namespace

Evaluation Evaluate(const Dataset& data, const EvaluateOptions& options, const Runtime& runtime) {
  options.train.Validate();
  CheckLimits(options);
  const Dataset used = Usable(data, Context(runtime));
  CheckTarget(data, options.train);
  WarnOfSuspectColumns(used, Context(runtime));
  const Indices groups = GroupRows(used);
  const std::size_t count = std::min(options.folds, CountGroups(groups));
  if (count < 2) Fail<DataError>("evaluation needs at least two rows, in two groups.");
  const Indices folds =
      AssignFolds(Strata(used), groups, count, Random(options.train.seed).Fork(1));

  Runtime quiet = runtime;  // Each fold would repeat the same notices.
  quiet.notice = nullptr;
  const Context context(quiet);
  Evaluator evaluator(options, ClassesOf(used), used.label_type);
  for (std::size_t fold = 0; fold < count; ++fold) {
    const auto part = [&](bool held_out) {
      return used.Take(
          Where(folds.size(), [&](std::size_t row) { return (folds[row] == fold) == held_out; }));
    };
    evaluator.AddSplit(part(false), part(true), Context(context, 1 / static_cast<double>(count)));
  }
  return evaluator.Finish();
}

Evaluation EvaluateOn(const Dataset& train, const Dataset& test, const EvaluateOptions& options,
                      const Runtime& runtime) {
  options.train.Validate();
  const Context context(runtime);
  const Dataset used_train = Usable(train, context);
  CheckTarget(train, options.train);
  WarnOfSuspectColumns(used_train, context);
  std::vector<std::string> classes = ClassesOf(used_train);
  Dataset used_test = test;
  used_test.label_type = train.label_type;
  if (test.labels)
    used_test.labels = train.task() == Task::kRegress ? AsTargets(*test.labels)
                                                      : KnownLabels(*test.labels, classes, runtime);
  used_test = Usable(used_test, context);
  std::ranges::copy(ClassesOf(used_test), std::back_inserter(classes));
  Evaluator evaluator(options, std::move(classes), train.label_type);
  evaluator.AddSplit(used_train, used_test, context);
  return evaluator.Finish();
}

}  // namespace poolwise
