#include "base/fail.h"
#include "ensemble/classifiers.h"
#include "ensemble/folds.h"
#include "model/parts.h"
#include "model/spread.h"
#include "model/target.h"
#include "model/trend_trial.h"
#include "table/labels.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

constexpr std::size_t kEncoderSampleRows = 20'000;
constexpr std::size_t kRoughSampleRows = 300;
// Past this many held-out rows, auto learns nothing more about its members' weights.
constexpr std::size_t kEnoughHeldOut = 50'000;

std::vector<float> RowWeights(const Dataset& data, const Indices& labels, bool balance) {
  std::vector<double> weights = data.weights;
  weights.resize(labels.size(), 1);
  const double largest = std::ranges::max(weights);
  std::vector<double> class_weights(std::ranges::max(labels) + 1);
  for (std::size_t row = 0; row < labels.size(); ++row)
    class_weights[labels[row]] += weights[row] /= largest;
  for (std::size_t row = 0; balance && row < labels.size(); ++row)
    weights[row] /= class_weights[labels[row]];
  const double scale = static_cast<double>(weights.size()) / Sum(weights);
  return Map(weights,
             [&](double weight) { return static_cast<float>(std::max(weight * scale, 1e-9)); });
}

// If none does, no row could be held out without taking its whole class away.
bool SomeClassSpansGroups(const Indices& labels, const Indices& groups) {
  Indices last_group(std::ranges::max(labels) + 1);
  for (std::size_t row = 0; row < labels.size(); ++row) last_group[labels[row]] = groups[row];
  for (std::size_t row = 0; row < labels.size(); ++row) {
    if (groups[row] != last_group[labels[row]]) return true;
  }
  return false;
}

// Returns the sets of rows that no split may divide.
Indices Groups(const Dataset& data, const Indices& labels, const Context& context) {
  const std::size_t rows = labels.size();
  Indices groups = GroupRows(data);
  if (CountGroups(groups) == 1 && rows > 1) {
    context.Notice("all rows are in one group, so tuning splits the rows at random");
    return Iota(rows);
  }
  if (CountGroups(groups) < rows && !SomeClassSpansGroups(labels, groups)) {
    context.Notice("each class is in one group, so tuning splits the rows at random");
    return Iota(rows);
  }
  return groups;
}

// Returns the folds, and how many of them are scored.
std::pair<Indices, std::size_t> Split(const Indices& labels, const Indices& groups,
                                      const TrainOptions& options) {
  const std::size_t rows = labels.size();
  const bool automatic = options.method == Method::kAuto;
  const std::size_t needed = automatic                             ? rows / kEnoughHeldOut
                             : options.method == Method::kBoosting ? StoppingFolds(rows)
                                                                   : 0;
  const std::size_t folds = std::min(std::max(options.folds, needed), CountGroups(groups));
  const std::size_t scored =
      automatic ? std::clamp<std::size_t>(kEnoughHeldOut * folds / rows, 1, folds) : folds;
  return {AssignFolds(labels, groups, folds, Random(options.seed)), scored};
}

Steps::Fitted FitSteps(const Dataset& data, const Indices& labels, std::span<const float> targets,
                       std::span<const float> weights, const Indices& groups, Random random,
                       const Context& context) {
  const Column* dates = TimeOrderOf(data.features);
  const auto keep_trends = [&](const Table& features, std::size_t count) {
    Dataset trial = data;
    trial.features = features;
    return TrendsHelp(trial, count, dates != nullptr ? *dates : features.columns().back(), context);
  };
  return Steps::Fit(data.features, {labels, weights, groups, dates, random, targets}, keep_trends,
                    context);
}

}  // namespace

Training::Training(const Dataset& given, const TrainOptions& options, const Context& context,
                   Columns columns)
    : given_rows_(given.features.rows()) {
  options.Validate(given.task());
  if (!given.labels) Fail<OptionError>("training needs labels; {}", GiveLabels());
  CheckDataset(given);
  const Dataset data = WithClassWeights(given, options.class_weights);
  const Indices usable = UsableRows(data, context);
  const Dataset used = usable.size() == data.features.rows() ? data : data.Take(usable);
  parts_.schema = data.schema;
  parts_.label_type = data.label_type;
  parts_.readers = data.readers;
  const Indices labels = LearnLabels(data, used);
  const bool regress = parts_.regresses();

  rows_ = usable.size();
  const Indices groups = Groups(used, labels, context);
  std::vector<float> weights = RowWeights(used, labels, options.balance_classes);
  const Steps::Fitted stepped =
      columns == Columns::kReady
          ? Steps::Fitted{.features = used.features}
          : FitSteps(used, regress ? QuantileBins(targets_, 2) : labels, targets_, weights, groups,
                     Random(options.seed).Fork(2), context);
  const Table& features = stepped.features;
  parts_.steps = stepped.steps;
  if (regress && columns == Columns::kRaw) features_ = features;

  // Boosted trees do not read the encoder, but a stream measures distances between rows with it.
  const bool only_trees = options.method == Method::kBoosting;
  const TableStats stats = StatsOf(features);
  const Table sample =
      features.Take(Random(0).Sample(rows_, only_trees ? kRoughSampleRows : kEncoderSampleRows));
  // Target statistics say most of what rarer levels would, except among many classes.
  const EncoderStyle style{.standardize = options.standardize,
                           .keep_order = true,
                           .flag_missing = true,
                           .max_levels = std::clamp<std::size_t>(4 * classes(), Steps::kFewLevels,
                                                                 EncoderStyle::kMaxLevels),
                           .unskew = regress && !only_trees};
  TableStats encoded = stats;
  for (const std::size_t i : stepped.only_for_trees) encoded[i] = {};
  parts_.encoder = Encoder(encoded, sample, style, context);

  auto [folds, scored] = Split(regress ? StrataOf(targets_) : labels, groups, options);
  Indices order;
  if (!only_trees) {
    EncodingTally tally;
    const Matrix<float> x = parts_.encoder.Encode<float>(features, tally, context);
    tally.Report(context);
    order = OrderBy(rows_, [&](std::size_t row) { return labels[row]; });
    const auto describe = [&, &folds = folds](std::size_t row) {
      return Problem::Row{labels[row], folds[row], weights[row], regress ? targets_[row] : 0};
    };
    problem_.emplace(x.Take(order), Map(order, describe), scored, Random(options.seed),
                     options.metric, given.task());
  }
  places_ = only_trees ? usable : Gather(usable, order);
  labels_ = only_trees ? labels : Gather(labels, order);
  weights_ = only_trees ? weights : Gather(weights, order);
  if (IsConstant() || !Contains(LearnerNames(options, given.task()), kBoosting)) return;
  auto [binner, table] = Binner::Fit(features, stats, classes(), context);
  parts_.binner = std::move(binner);
  BoostingRows rows(std::move(table),
                    regress ? targets_ : std::vector<float>(labels.begin(), labels.end()),
                    std::move(weights));
  binned_ = BinnedProblem{only_trees ? std::move(rows) : rows.Take(order), parts_.outputs(),
                          only_trees ? std::move(folds) : Gather(folds, order), scored,
                          Random(options.seed)};
  if (regress) binned_->regression.emplace(options.metric);
}

Indices Training::LearnLabels(const Dataset& all, const Dataset& used) {
  if (parts_.regresses()) {
    parts_.scale = TargetScale(*used.labels, used.weights);
    targets_ = parts_.scale.Standardize(*used.labels);
    return Indices(targets_.size());
  }
  const Factor labels(*used.labels);
  parts_.classes = Factor(*all.labels).values;
  parts_.learned =
      Map(labels.values, [&](const std::string& name) { return IndexOf(parts_.classes, name); });
  parts_.OrderClasses();
  return labels.codes;
}

Model Training::Fit(const TrainOptions& options, const Context& context,
                    std::vector<float>* held_out) const {
  Fitted fitted = FitClassifier(options, context);
  if (held_out != nullptr) {
    held_out->assign(given_rows_, std::nanf(""));
    for (std::size_t i = 0; i < fitted.held_out.size(); ++i)
      (*held_out)[places_[i]] =
          parts_.regresses()
              ? static_cast<float>(parts_.scale.deviation * (fitted.held_out[i] - targets_[i]))
              : fitted.held_out[i];
  }
  return Finish(std::move(fitted), options, context);
}

Fitted Training::FitClassifier(const TrainOptions& options, const Context& context) const {
  if (IsConstant()) {
    const bool regress = parts_.regresses();
    context.Notice(fmt::format("every row has the label {}, so the model always predicts it",
                               regress ? fmt::to_string(parts_.scale.mean)
                                       : Quoted(parts_.classes[parts_.learned.front()])));
    const auto constant =
        std::make_shared<ProductOfExperts>(std::vector<ScorerPtr>(), std::vector<float>(),
                                           std::vector{0.0F}, TaskOf(parts_.label_type));
    return {.classifier = constant, .held_out = std::vector(rows_, regress ? 0.0F : 1.0F)};
  }
  if (options.method != Method::kAuto && options.method != Method::kBoosting)
    return FitPairwise(problem(), options, context);
  std::optional<Clock::time_point> deadline;
  if (options.time_limit_seconds) {
    deadline = start_ + std::chrono::duration_cast<Clock::duration>(
                            std::chrono::duration<double>(*options.time_limit_seconds));
  }
  if (options.method == Method::kBoosting) return FitBoosting(*binned_, deadline, context);
  return FitAutomatic(problem(), binned_ ? &*binned_ : nullptr, options, deadline, context);
}

Model Training::Finish(Fitted fitted, const TrainOptions& options, const Context& context) const {
  const auto name = [&](std::size_t label) {
    return label == BinaryTask::kRest ? "" : parts_.classes[parts_.learned[label]];
  };
  const auto describe = [&](const Fitted::Pair& pair) {
    return TrainSummary::Pair{name(pair.task.first), name(pair.task.second), pair.learner,
                              pair.settings, pair.tuning_error};
  };
  auto parts = std::make_shared<Model::Parts>(parts_);
  parts->classifier = fitted.classifier;
  if (features_)
    FitSpread({*features_, fitted.held_out, targets_, weights_}, options, *parts, context);
  if (!parts_.regresses()) {
    parts->sets = SetCalibration(fitted.held_out);
    parts->rule.emplace(options, Gather(parts_.classes, parts_.learned),
                        DecisionRule::Rows{labels_, weights_, fitted.held_out});
  }
  parts->summary = {options.method,
                    rows_,
                    std::min(rows_, fitted.classifier->stored_rows()),
                    std::move(fitted.members),
                    Map(fitted.pairs, describe),
                    std::move(fitted.notes)};
  return Model(std::move(parts));
}

Model Train(const Dataset& data, const TrainOptions& options, const Runtime& runtime) {
  const Context context(runtime);
  CheckTarget(data, options);
  WarnOfSuspectColumns(data, context);
  return Training(data, options, context).Fit(options, context);
}

}  // namespace poolwise
