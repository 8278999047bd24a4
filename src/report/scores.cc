#include "report/scores.h"

#include <cmath>
#include <ranges>

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

// Lists the classes that have rows, the worst found first.
std::vector<ScoreCard::Class> ByRecall(const ScoreCard& card) {
  std::vector<ScoreCard::Class> classes = card.classes;
  std::erase_if(classes, [](const ScoreCard::Class& one) { return !(one.share > 0); });
  std::ranges::stable_sort(classes, {}, &ScoreCard::Class::recall);
  return classes;
}

Section CurveSection(std::string heading, const std::vector<ScoreCard::Point>& points,
                     const CurveAxes& axes, std::string note) {
  if (points.size() < 2) return {};
  return {.heading = std::move(heading),
          .notes = {std::move(note)},
          .figure = CurveChart(Map(points, [](const auto& one) { return std::pair(one.x, one.y); }),
                               axes),
          .shown = Section::Shown::kOnPage};
}

std::vector<Section> RegressionSections(const ScoreCard& card) {
  if (card.calibration.empty() || card.residuals.empty()) return {};
  const auto [low, high] = std::ranges::minmax(
      card.calibration |
      std::views::transform([](const auto& one) { return std::array{one.x, one.y}; }) |
      std::views::join);
  const double peak = std::ranges::max(card.residuals, {}, &ScoreCard::Point::y).y;
  return {low < high
              ? CurveSection("Predicted against real", card.calibration,
                             {"mean prediction", "mean target", true, {low, high}, {low, high}},
                             "Each point stands for a group of rows with like predictions. "
                             "Predictions that are right on average lie on the diagonal.")
              : Section(),
          CurveSection("Residuals", card.residuals,
                       {"target less prediction",
                        "share of rows",
                        false,
                        {card.residuals.front().x, card.residuals.back().x},
                        {0, peak}},
                       "The two ends also count every row that lies beyond them.")};
}

}  // namespace

std::string WordsFor(Metric metric) {
  constexpr std::array<const char*, kEnumeratorCount<Metric>> kWords = {
      "accuracy", "balanced accuracy", "F1",   "log loss",
      "ROC AUC",  "average precision", "RMSE", "MAE",
      "R²"};
  return kWords.at(std::to_underlying(metric));
}

std::string SpellScore(Metric metric, double value) {
  if (std::isnan(value)) return "";
  const bool share = metric == Metric::kAccuracy || metric == Metric::kBalancedAccuracy;
  if (metric == Metric::kRmse || metric == Metric::kMae) return SpellValue(value);
  return share ? Percent(value) : fmt::format("{:.3f}", value);
}

std::string BesideBaseline(const ScoreCard& card) {
  if (TaskOf(card.metric) == Task::kRegress)
    return fmt::format("Always giving their mean would have an RMSE of {}.",
                       SpellValue(card.deviation));
  std::string text =
      fmt::format("Always giving the commonest class would be {} right", Percent(card.majority));
  const std::vector<ScoreCard::Class> classes = ByRecall(card);
  if (!classes.empty() && classes.front().recall < 0.5) {
    text += fmt::format(", and only {} of the class {} is found", Percent(classes.front().recall),
                        Quoted(classes.front().name));
  }
  return text + '.';
}

std::vector<Section> ScoreSections(const ScoreCard& card) {
  if (TaskOf(card.metric) == Task::kRegress) return RegressionSections(card);
  constexpr std::size_t kMaxClasses = 15;
  Section recalls{.heading = "Classes, the worst found first",
                  .table = {{"class", "share of rows", "recall"}}};
  for (const ScoreCard::Class& one : ByRecall(card))
    recalls.table.push_back({one.name, Percent(one.share), Percent(one.recall)});
  Shorten(recalls, kMaxClasses);
  const std::string subject = card.positive.empty() ? "the predicted class" : Quoted(card.positive);
  return {recalls,
          CurveSection("Calibration", card.calibration,
                       {"probability given", "share that came true", true},
                       fmt::format("These are the probabilities of {}. Those that can be taken at "
                                   "their word lie on the diagonal.",
                                   subject)),
          CurveSection("Precision and recall", card.precision_by_recall, {"recall", "precision"},
                       fmt::format("A lower threshold finds more of {}, and is right about fewer "
                                   "of the rows that it picks.",
                                   subject))};
}

Json ScoresJson(const ScoreCard& card) {
  Json json = {{"metric", NameOf(card.metric)}, {"score", card[card.metric]}};
  for (std::size_t m = 0; m < card.values.size(); ++m) {
    if (TaskOf(static_cast<Metric>(m)) == TaskOf(card.metric))
      json[NamesOf<Metric>().at(m)] = card.values.at(m);
  }
  if (TaskOf(card.metric) == Task::kRegress) {
    json["deviation"] = card.deviation;
    return json;
  }
  json["majority"] = card.majority;
  json["positive"] = card.positive.empty() ? Json() : Json(card.positive);
  json["recalls"] = Json::object();
  for (const ScoreCard::Class& one : card.classes) json["recalls"][one.name] = one.recall;
  return json;
}

}  // namespace poolwise
