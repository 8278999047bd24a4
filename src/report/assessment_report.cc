// Reports on how far the predictions for one batch, or for each of several, can be trusted.
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "report/findings.h"
#include "report/scores.h"

namespace poolwise {
namespace {

constexpr const char* kNotCompared =
    "some members hold no rows, so the pool cannot tell how far away a batch lies, or check its "
    "columns fully";

bool IsAlarm(const Assessment& batch) { return batch.novelty.alarm(); }

std::string Meaning(const Assessment& batch) {
  switch (batch.verdict) {
    case Verdict::kFamiliar:
      return "Familiar: the rows are like domains that the pool knows";
    case Verdict::kShifted:
      if (!batch.compared) return std::string("Taken to be shifted: ") + kNotCompared;
      return "Shifted: the rows differ from the pool's about as much as a new domain usually does";
    case Verdict::kForeign:
      return "Foreign: " + batch.novelty.Reason();
    case Verdict::kBroken:
      break;
  }
  return "Broken: " + batch.novelty.Reason();
}

bool Regresses(const Assessment& batch) { return TaskOf(batch.metric) == Task::kRegress; }

std::string NoEstimate(const Assessment& batch) {
  return fmt::format(
      "The pool cannot estimate its {}, since that takes the default blend of at least {} "
      "domains with samples.",
      WordsFor(batch.metric), FitSummary::kMinDomains);
}

std::string Conclusion(const Assessment& batch) {
  std::string text = Meaning(batch) + ". ";
  if (!batch.score) {
    text += NoEstimate(batch);
  } else if (Regresses(batch)) {
    const auto [expected, low, high] = *batch.score;
    text += IsAlarm(batch)
                ? "The pool has never been tested on such rows, so its RMSE may be anything from " +
                      SpellValue(low) + " up."
                : fmt::format("Expect an RMSE of about {}, and nine times in ten from {} to {}.",
                              SpellValue(expected), SpellValue(low), SpellValue(high));
  } else if (IsAlarm(batch)) {
    text += "The pool has never been tested on such rows, so its accuracy may be anything up to " +
            Percent(batch.score->high) + ".";
  } else {
    text += fmt::format("Expect about {} right, and nine times in ten from {} to {}.",
                        Percent(batch.score->expected), Percent(batch.score->low),
                        Percent(batch.score->high));
  }
  if (batch.real) {
    const ScoreCard& card = *batch.real;
    text += Regresses(batch)
                ? fmt::format(" On the {} with labels, the RMSE is {}", Counted(card.rows, "row"),
                              SpellValue(card[batch.metric]))
                : fmt::format(" Of the {} with labels, {} are right", Counted(card.rows, "row"),
                              Percent(card[batch.metric]));
    if (const std::string score = SpellScore(card.metric, card[card.metric]);
        card.metric != batch.metric && !score.empty())
      text += fmt::format(", with {} {}", WordsFor(card.metric), score);
    text += ". " + BesideBaseline(card);
  }
  if (batch.too_small())
    text +=
        fmt::format(" With {}, the batch is too small to judge well.", Counted(batch.rows, "row"));
  return text;
}

Json ToJson(const Assessment& batch) {
  const auto or_null = [](const auto& optional, auto field) {
    return optional ? Json(*optional.*field) : Json(nullptr);
  };
  Json json = {{"verdict", NameOf(batch.verdict)},
               {"metric", NameOf(batch.metric)},
               {"expected", or_null(batch.score, &ExpectedScore::expected)},
               {"low", or_null(batch.score, &ExpectedScore::low)},
               {"high", or_null(batch.score, &ExpectedScore::high)},
               {"real", batch.real ? Json((*batch.real)[batch.metric]) : Json()},
               {"scores", batch.real ? ScoresJson(*batch.real) : Json()},
               {"labelled_rows", batch.real ? batch.real->rows : 0},
               {"rows", batch.rows},
               {"too_small", batch.too_small()},
               {"compared", batch.compared},
               {"adaptation", NameOf(batch.adaptation.outcome)},
               {"tested_domains", batch.adaptation.tested_domains},
               {"nearest", batch.nearest}};
  json.update(FindingsJson(batch.novelty, batch.differences));
  return json;
}

Figure OverTime(std::span<const Assessment> batches) {
  std::vector<Interval> intervals;
  for (const Assessment& batch : batches) {
    Interval& interval = intervals.emplace_back(Interval{batch.name});
    if (batch.score) interval.range = {batch.score->low, batch.score->expected, batch.score->high};
    if (batch.real) interval.real = (*batch.real)[batch.metric];
    interval.marked = IsAlarm(batch);
  }
  return IntervalChart(intervals, Regresses(batches.front()));
}

std::vector<std::string> RowOf(const Assessment& batch) {
  const auto& score = batch.score;
  const auto spell = [&](double value) {
    return std::isinf(value) ? "" : SpellScore(batch.metric, value);
  };
  return {batch.name,
          std::to_string(batch.rows),
          std::string(NameOf(batch.verdict)),
          score ? spell(score->expected) : "",
          score ? spell(score->low) : "",
          score ? spell(score->high) : "",
          batch.real ? spell((*batch.real)[batch.metric]) : "",
          batch.real ? spell(Regresses(batch) ? batch.real->deviation : batch.real->majority) : "",
          batch.too_small() ? "too small to judge well" : ""};
}

Report::Content OfOneBatch(const Assessment& batch) {
  constexpr std::size_t kMaxShown = 5;
  Section differences = DifferencesSection(
      std::span(batch.differences).first(std::min(kMaxShown, batch.differences.size())),
      batch.nearest);
  if (batch.verdict == Verdict::kFamiliar) differences.shown = Section::Shown::kOnPage;
  std::vector sections = {AlarmsSection(batch.novelty), differences};
  if (batch.real) sections.append_range(ScoreSections(*batch.real));
  return {"assessment", Conclusion(batch), sections, ToJson(batch)};
}

Report::Content OfBatches(std::span<const Assessment> batches) {
  constexpr std::size_t kMaxShown = 50;
  const Assessment first = batches.empty() ? Assessment() : batches.front();
  const bool regress = Regresses(first);
  const std::span latest = batches.last(std::min(batches.size(), kMaxShown));
  Section table{.heading = regress ? "RMSE by batch" : "Accuracy by batch",
                .table = {{"batch", "rows", "verdict", "expected", "low", "high", "real",
                           regress ? "deviation" : "majority", ""}}};
  std::ranges::transform(latest, std::back_inserter(table.table), RowOf);
  if (latest.size() < batches.size())
    table.notes.push_back(
        fmt::format("These are the last {}; the JSON form has them all.", kMaxShown));
  if (std::ranges::any_of(batches, [](const Assessment& one) { return one.score || one.real; }))
    table.figure = OverTime(batches);
  table.notes.push_back(
      std::ranges::any_of(batches, [](const Assessment& one) { return one.score.has_value(); })
          ? fmt::format("The real {} should lie from low to high nine times in ten.",
                        WordsFor(first.metric))
          : NoEstimate(first));

  if (!std::ranges::all_of(batches, &Assessment::compared))
    table.notes.push_back(fmt::format("No batch is called familiar, since {}.", kNotCompared));

  Section alarms{.heading = "Alarms", .table = {{"batch", "cause"}}};
  std::map<Verdict, std::size_t> counts;
  Json list = Json::array();
  for (const Assessment& batch : batches) {
    ++counts[batch.verdict];
    if (IsAlarm(batch)) alarms.table.push_back({batch.name, batch.novelty.Reason()});
    list.push_back({{"name", batch.name}});
    list.back().update(ToJson(batch));
  }
  Shorten(alarms, kMaxShown);
  const auto clauses = Map(counts, [](const auto& one) {
    return fmt::format("{} {} {}", one.second, one.second == 1 ? "is" : "are", NameOf(one.first));
  });
  return Report::Content(
      {"assessment",
       fmt::format("Of {}, {}.", Counted(batches.size(), "batch"), fmt::join(clauses, ", ")),
       {table, alarms},
       {{"batches", list}}});
}

Section PredictedValues(std::vector<double> values) {
  Section section{.heading = "Predicted values",
                  .table = {{"lowest", "lower quartile", "median", "upper quartile", "highest"}}};
  section.table.push_back(Map(std::array{0.0, 0.25, 0.5, 0.75, 1.0}, [&](double rank) {
    return values.empty() ? "" : SpellValue(Quantile(values, rank));
  }));
  return section;
}

Section PredictedClasses(const Predictions& predictions) {
  constexpr std::size_t kMaxShown = 25;
  Indices counts(predictions.classes.size());
  for (const std::size_t label : predictions.labels) ++counts[label];
  Section section{.heading = "Predicted classes",
                  .table = {{"class", "rows"}},
                  .shown = Section::Shown::kAsFigureOnPage};
  std::vector<Bar> bars;
  for (const std::size_t c :
       OrderBy(counts.size(), [&](std::size_t k) { return predictions.rows() - counts[k]; })) {
    const double share = static_cast<double>(counts[c]) / static_cast<double>(predictions.rows());
    section.table.push_back({predictions.classes[c], std::to_string(counts[c])});
    if (bars.size() < kMaxShown)
      bars.push_back({predictions.classes[c], share, 0,
                      fmt::format("{} ({})", counts[c], Percent(share)), true});
  }
  Shorten(section, kMaxShown);
  section.figure = BarChart(bars);
  return section;
}

}  // namespace

Report Describe(const Assessment& batch) { return MakeReport(OfOneBatch(batch)); }
Report Describe(std::span<const Assessment> batches) { return MakeReport(OfBatches(batches)); }

Report Describe(const Predictions& predictions, std::span<const Assessment> batches) {
  Report::Content content{
      .conclusion = fmt::format(
          "A model predicted {}. Only a pool can say how far such predictions can be trusted.",
          Counted(predictions.rows(), "row"))};
  if (!batches.empty())
    content = batches.size() == 1 ? OfOneBatch(batches.front()) : OfBatches(batches);
  content.title = "predictions";
  content.sections.insert(content.sections.begin(), predictions.regresses()
                                                        ? PredictedValues(predictions.values)
                                                        : PredictedClasses(predictions));
  return MakeReport(std::move(content));
}

}  // namespace poolwise
