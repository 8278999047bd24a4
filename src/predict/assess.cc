#include "predict/assess.h"

#include <cmath>

#include "base/fail.h"
#include "model/score_keeper.h"
#include "predict/groups.h"
#include "predict/stored_fit.h"
#include "table/labels.h"

namespace poolwise {
namespace {

Verdict VerdictOf(const PredictedGroup& group, bool compared, bool tested) {
  if (!group.novelty.columns.empty()) return Verdict::kBroken;
  if (group.novelty.foreign) return Verdict::kForeign;
  if (!compared) return Verdict::kShifted;
  const bool mostly_novel = group.novelty.novel_share > Novelty::kAlarmShare;
  return mostly_novel || (tested && group.plan.chance_of_known < 0.5) ? Verdict::kShifted
                                                                      : Verdict::kFamiliar;
}

ExpectedScore Expect(const TrialScores& trials, const PredictedGroup& group) {
  const Predictions& predictions = group.predictions;
  const double confidence =
      Sum(Map(Iota(predictions.rows()),
              [&](std::size_t row) {
                return predictions.probabilities_of(row)[predictions.labels[row]];
              })) /
      static_cast<double>(predictions.rows());
  // No trial was like a foreign or a broken batch, so nothing but zero bounds its accuracy below.
  const bool alarm = group.novelty.alarm();
  const double chance_of_known = alarm ? 0 : group.plan.chance_of_known;
  const auto [plain, adapted] =
      std::pair(trials.unadapted_outlook.Expect(confidence, predictions.rows(), chance_of_known),
                trials.adapted_outlook.Expect(confidence, predictions.rows(), chance_of_known));
  const double strength = group.plan.adaptation.strength;
  return {std::lerp(plain.expected, adapted.expected, strength),
          alarm ? 0 : std::lerp(plain.low, adapted.low, strength),
          std::lerp(plain.high, adapted.high, strength)};
}

ExpectedScore Expect(const Lessons::OfValues& trials, const PredictedGroup& group) {
  // No trial was like a foreign or a broken batch, so nothing bounds its error above.
  const bool alarm = group.novelty.alarm();
  const ErrorOutlook& outlook =
      group.plan.adaptation.strength > 0.5 ? trials.adapted : trials.unadapted;
  ExpectedScore score =
      outlook.Expect(group.predictions.spreads, alarm ? 0 : group.plan.chance_of_known);
  if (alarm) score.high = std::numeric_limits<double>::infinity();
  return score;
}

// Earlier predictions have no probabilities, so each row is taken to have been sure.
Predictions AsGiven(const Column& given, std::vector<std::string> classes) {
  Predictions predictions{.classes = std::move(classes)};
  predictions.probabilities.resize(given.size() * predictions.classes.size());
  for (std::size_t row = 0; row < given.size(); ++row) {
    predictions.labels.push_back(IndexOf(predictions.classes, given.text(row)));
    predictions.probabilities[row * predictions.classes.size() + predictions.labels.back()] = 1;
  }
  return predictions;
}

std::optional<ScoreCard> RealScoreOf(const PredictedGroup& group, const BatchColumns& columns,
                                     const PoolSettings& settings) {
  if (!columns.labels) return std::nullopt;
  Indices rows = group.places;
  if (columns.given)
    std::erase_if(rows, [&](std::size_t row) { return columns.given->missing(row); });
  const Column labels = columns.labels->Take(rows);
  if (!labels.has_value()) return std::nullopt;
  const Column given = columns.given ? columns.given->Take(rows) : labels;
  if (group.predictions.regresses()) {
    Predictions scored{.label_type = LabelType::kContinuous};
    scored.values = columns.given
                        ? Map(Iota(rows.size()), [&](std::size_t i) { return given.number(i); })
                        : group.predictions.values;
    ScoreKeeper keeper({}, settings.metric, "");
    keeper.Add(scored, labels);
    return keeper.Finish();
  }
  Dictionary classes(group.predictions.classes);
  for (const Column* column : {&labels, &given}) {
    for (const std::string& name : Factor(*column).values) classes.Add(name);
  }
  RequireClasses(classes.levels(), labels.name());
  ScoreKeeper keeper(classes.levels(), group.rule.metric(), group.rule.positive());
  keeper.Add(columns.given ? AsGiven(given, classes.levels()) : group.predictions, labels);
  ScoreCard card = keeper.Finish();
  if (!columns.given) return card;
  for (const Metric metric : {Metric::kLogLoss, Metric::kRocAuc, Metric::kAveragePrecision})
    card[metric] = std::nan("");
  card.calibration = card.precision_by_recall = {};
  return card;
}

}  // namespace

std::vector<Assessment> AssessGroups(const SnapshotPtr& snapshot, const Table& table,
                                     const BatchColumns& columns, const BlendOptions& options,
                                     const Context& context) {
  if (columns.known) Fail<OptionError>("an assessment takes no known labels");
  if (columns.given && !columns.labels)
    Fail<OptionError>("predictions can be scored only against labels; {}", GiveLabels());
  const BatchColumns spelled = SpelledAsClasses(columns, table, *snapshot, context);
  std::vector<Assessment> assessments;
  const auto assess = [&](const PredictedGroup& group) {
    const FitPtr fit = group.plan.LikeTrials(*snapshot) ? FitOf(*snapshot, context) : nullptr;
    const bool tested = fit && fit->lessons;
    std::optional<ExpectedScore> score;
    if (tested)
      score = fit->lessons->values ? Expect(*fit->lessons->values, group)
                                   : Expect(fit->lessons->scores, group);
    const Voter& nearest = *std::ranges::find(group.plan.voters, false, &Voter::overall);
    assessments.push_back(
        {.name = group.name,
         .rows = group.places.size(),
         .verdict = VerdictOf(group, snapshot->all_have_rows(), tested),
         .compared = snapshot->all_have_rows(),
         .score = score,
         .metric = snapshot->regresses() ? Metric::kRmse : Metric::kAccuracy,
         .real = RealScoreOf(group, spelled, snapshot->settings()),
         .adaptation = group.plan.adaptation,
         .novelty = group.novelty,
         .nearest = snapshot->info(nearest.member).name,
         .differences = Differences(*snapshot, BatchSample::Of(*snapshot, group.rows, context),
                                    *snapshot->member(nearest.member, context))});
  };
  // Only a score that needs the labels gets them, so the predictions are those made without them.
  const bool needed = options.score == Score::kJoint || options.score == Score::kAccuracy;
  ForEachGroup(snapshot, table,
               {.by = columns.by, .labels = needed ? columns.labels : std::nullopt}, options,
               Outputs::kProbabilities, context, assess);
  return assessments;
}

}  // namespace poolwise
