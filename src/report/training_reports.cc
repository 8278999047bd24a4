// Reports on a model and an evaluation.
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/names.h"
#include "report/columns.h"
#include "report/scores.h"

namespace poolwise {
namespace {

std::string PairName(const TrainSummary::Pair& pair) {
  return pair.first + " / " + (pair.second.empty() ? "the rest" : pair.second);
}

Section Members(const TrainSummary& summary, Task task) {
  Section section{"Learners"};
  const bool weighted = summary.method == Method::kAuto || summary.method == Method::kDoao;
  section.table = {{"learner",
                    !weighted                         ? ""
                    : summary.method == Method::kAuto ? "weight"
                                                      : "pairs won",
                    "settings"}};
  for (const TrainSummary::Member& member : summary.members) {
    const std::string weight = summary.method == Method::kAuto
                                   ? fmt::format("{:.2f}", member.weight)
                                   : Percent(member.weight);
    section.table.push_back({member.learner, weighted ? weight : "",
                             member.weight > 0 ? member.settings : "(dropped)"});
  }
  if (summary.method == Method::kAuto && !summary.members.empty())
    section.notes = {
        fmt::format("Weights multiply {}, and need not sum to 1.",
                    task == Task::kRegress ? "the learners' predictions" : "log probabilities")};
  return section;
}

Section HardestPairs(const TrainSummary& summary) {
  Section section{
      "Class pairs, the hardest first", {}, {{"pair", "best learner", "settings", "tuning error"}}};
  for (const std::size_t i : OrderBy(
           summary.pairs.size(), [&](std::size_t k) { return -summary.pairs[k].tuning_error; })) {
    const TrainSummary::Pair& pair = summary.pairs[i];
    section.table.push_back(
        {PairName(pair), pair.learner, pair.settings, Percent(pair.tuning_error)});
  }
  Shorten(section, 15);
  if (!summary.pairs.empty())
    section.notes.emplace_back(
        "Tuning error flatters the winner. For the error on new rows, use `evaluate`.");
  return section;
}

Section WinnerMatrix(const Model& model) {
  std::vector<std::string> learners;
  std::map<std::pair<std::string_view, std::string_view>, const TrainSummary::Pair*> pairs;
  for (const TrainSummary::Pair& pair : model.summary().pairs) {
    if (pair.second.empty()) continue;
    if (!Contains(learners, pair.learner)) learners.push_back(pair.learner);
    pairs[{pair.first, pair.second}] = pairs[{pair.second, pair.first}] = &pair;
  }
  if (pairs.empty()) return {};
  const auto cell = [&](std::size_t row, std::size_t column) -> MatrixCell {
    const auto found = pairs.find({model.classes()[row], model.classes()[column]});
    if (found == pairs.end() || row < column) return {};
    const TrainSummary::Pair& pair = *found->second;
    return {CategoryColor(IndexOf(learners, pair.learner)), "",
            fmt::format("{}: {}, {}", PairName(pair), pair.learner, Percent(pair.tuning_error))};
  };
  return {.heading = "The best learner for each pair",
          .figure = MatrixChart(model.classes(), cell, learners),
          .shown = Section::Shown::kOnPage};
}

Section Confusion(const Evaluation& evaluation) {
  const auto& counts = evaluation.scores.front().confusion;
  const std::vector<std::string>& classes = evaluation.classes;
  Section section{.heading = fmt::format("Confusion of {}: true classes down, predicted across",
                                         evaluation.scores.front().method),
                  .shown = Section::Shown::kAsFigureOnPage};
  section.figure = MatrixChart(classes, [&](std::size_t row, std::size_t column) -> MatrixCell {
    const std::size_t count = counts[row][column];
    if (count == 0) return {};
    return {ShadeColor(static_cast<double>(count) / Sum(counts[row])), std::to_string(count),
            fmt::format("{} taken for {}: {}", classes[row], classes[column], count)};
  });
  constexpr std::size_t kMaxInText = 30;
  if (classes.size() > kMaxInText) return section;
  section.table = {classes};
  section.table.front().emplace(section.table.front().begin());
  for (std::size_t row = 0; row < classes.size(); ++row) {
    auto& cells = section.table.emplace_back(1, classes[row]);
    for (const std::size_t count : counts[row]) cells.push_back(std::to_string(count));
  }
  return section;
}

Report DescribeRegression(const Evaluation& evaluation) {
  using enum Metric;
  const ScoreCard& best = evaluation.scores.front().card;
  Section scores{
      .table = {{"method", "RMSE", "MAE", "R²", "standard error of " + WordsFor(best.metric)}}};
  std::vector<Bar> bars;
  Json list = Json::array();
  for (const MethodScore& one : evaluation.scores) {
    const auto spell = [&](Metric metric) { return SpellScore(metric, one.card[metric]); };
    scores.table.push_back({one.method, spell(kRmse), spell(kMae), spell(kR2),
                            SpellScore(best.metric, one.standard_error)});
    bars.push_back({one.method, one.card[kRmse], 0, "RMSE " + spell(kRmse), bars.empty()});
    list.push_back({{"method", one.method}, {"standard_error", one.standard_error}});
    list.back().update(ScoresJson(one.card));
  }
  if (bars.size() > 1) scores.figure = BarChart(bars);
  Json json = list.front();
  json.update({{"rows", evaluation.rows},
               {"folds", evaluation.folds},
               {"weighted", evaluation.weighted},
               {"scores", list}});
  std::vector sections = {scores};
  sections.append_range(ScoreSections(best));
  return MakeReport(
      {"evaluation",
       fmt::format("{}{} has {} {}{} on {} that it had not seen, over {}. {}",
                   evaluation.scores.front().method, bars.size() > 1 ? ", the best here," : "",
                   WordsFor(best.metric), SpellScore(best.metric, best[best.metric]),
                   evaluation.weighted ? ", by weight," : "", Counted(evaluation.rows, "row"),
                   Counted(evaluation.folds, "fold"), BesideBaseline(best)),
       sections, json});
}

}  // namespace

Report Describe(const Model& model) {
  const TrainSummary& summary = model.summary();
  Section notes{
      .notes = Map(summary.notes, [](const std::string& note) { return "Note: " + note + "."; })};
  if (summary.stored_rows > 0) {
    notes.notes.push_back(fmt::format(
        "The model holds up to {} as support vectors or neighbours; share it as you would them.",
        Counted(summary.stored_rows, "training row")));
  }
  const auto member = [](const TrainSummary::Member& one) {
    return Json{{"learner", one.learner}, {"settings", one.settings}, {"weight", one.weight}};
  };
  const auto pair = [](const TrainSummary::Pair& one) {
    return Json{{"first", one.first},
                {"second", one.second},
                {"learner", one.learner},
                {"settings", one.settings},
                {"tuning_error", one.tuning_error}};
  };
  return MakeReport(
      {"model",
       fmt::format(
           "A model of {}, trained by {} on {} and {}.",
           model.task() == Task::kRegress ? "a number" : Counted(model.classes().size(), "class"),
           NameOf(summary.method), Counted(summary.rows, "row"),
           Counted(model.schema().fields.size(), "column")),
       {Members(summary, model.task()), ColumnsSection(model.schema()), WinnerMatrix(model),
        HardestPairs(summary), notes},
       {{"method", NameOf(summary.method)},
        {"task", NameOf(model.task())},
        {"rows", summary.rows},
        {"stored_rows", summary.stored_rows},
        {"classes", model.classes()},
        {"columns", ColumnsJson(model.schema())},
        {"members", Map(summary.members, member)},
        {"pairs", Map(summary.pairs, pair)},
        {"notes", summary.notes}}});
}

Report Describe(const Evaluation& evaluation) {
  if (evaluation.classes.empty()) return DescribeRegression(evaluation);
  const MethodScore& best = evaluation.scores.front();
  Section scores{
      .table = {{"method", "accuracy", "standard error", "balanced accuracy", "log loss"}}};
  const Metric metric = best.card.metric;
  const bool own_column = !Contains(scores.table.front(), WordsFor(metric));
  if (own_column) scores.table.front().push_back(WordsFor(metric));
  std::vector<Bar> bars;
  for (const MethodScore& one : evaluation.scores) {
    scores.table.push_back({one.method, Percent(one.accuracy), Percent(one.accuracy_standard_error),
                            Percent(one.balanced_accuracy), fmt::format("{:.3f}", one.log_loss)});
    if (own_column) scores.table.back().push_back(SpellScore(metric, one.card[metric]));
    bars.push_back({one.method, 1 - one.accuracy, one.accuracy_standard_error,
                    Percent(1 - one.accuracy) + " wrong", bars.empty()});
  }
  if (bars.size() > 1) scores.figure = BarChart(bars);
  const auto score = [](const MethodScore& one) {
    Json json = {{"method", one.method}, {"accuracy_standard_error", one.accuracy_standard_error}};
    json.update(ScoresJson(one.card));
    json["confusion"] = one.confusion;
    return json;
  };
  Json json = score(best);
  json.update({{"rows", evaluation.rows},
               {"folds", evaluation.folds},
               {"weighted", evaluation.weighted},
               {"classes", evaluation.classes},
               {"scores", Map(evaluation.scores, score)}});
  const std::string lead =
      metric == Metric::kAccuracy
          ? ""
          : fmt::format(" has {} {}, and", WordsFor(metric), SpellScore(metric, best.card[metric]));
  std::vector sections = {scores, Confusion(evaluation)};
  sections.append_range(ScoreSections(best.card));
  return MakeReport(
      {"evaluation",
       fmt::format("{}{}{} is right on {}{} of {} that it had not seen, over {}. {}", best.method,
                   bars.size() > 1 ? ", the best here," : "", lead, Percent(best.accuracy),
                   evaluation.weighted ? ", by weight," : "", Counted(evaluation.rows, "row"),
                   Counted(evaluation.folds, "fold"), BesideBaseline(best.card)),
       sections, json});
}

}  // namespace poolwise
