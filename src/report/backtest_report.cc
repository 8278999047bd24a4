#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/names.h"
#include "report/scores.h"

namespace poolwise {
namespace {

bool InUnitsOfTarget(Metric metric) { return metric == Metric::kRmse || metric == Metric::kMae; }

double ScoreOf(const BacktestResult& result, std::string_view strategy) {
  return std::ranges::find(result.strategies, strategy, &BacktestResult::Strategy::name)->score;
}

// A lead counts only if all of its interval is beyond this.
double NegligibleLead(const BacktestResult& result) {
  return 0.001 * (InUnitsOfTarget(result.metric) ? ScoreOf(result, "everything") : 1);
}

bool PoolHelps(const BacktestResult& result) {
  return result.LeadOver("everything").low > NegligibleLead(result) &&
         result.LeadOver(result.baseline()).low > NegligibleLead(result);
}

std::string BacktestVerdict(const BacktestResult& result) {
  const bool by_accuracy = result.metric == Metric::kAccuracy;
  const auto score = [&](std::string_view name) {
    return SpellScore(result.metric, ScoreOf(result, name));
  };
  const auto account = [&](std::string_view name) {
    return by_accuracy ? fmt::format("is {} right", score(name))
                       : fmt::format("has {} {}", WordsFor(result.metric), score(name));
  };
  const bool best = result.combine == Combine::kBest;
  const BacktestResult::Lead lead = result.LeadOver("everything");
  const char* verdict = PoolHelps(result) ? "A pool helps here"
                        : result.domains.size() > 1 && lead.high < -NegligibleLead(result)
                            ? "One model on everything does better here"
                            : "Neither is clearly better here";
  std::string text = fmt::format(
      "{}: on the average {} domain the {} {}, and one model on everything {}.", verdict,
      result.scheme == Scheme::kWithin ? "known" : "new", best ? "best-ranked model" : "blend",
      account(best ? "best" : "blend"), score("everything"));
  if (result.domains.size() < 2) return text + " One tested domain is too few to judge by.";
  const bool in_units = InUnitsOfTarget(result.metric);
  const auto spell = [&](double gap) {
    return in_units ? (gap < 0 ? "" : "+") + SpellValue(gap) : fmt::format("{:+.1f}", 100 * gap);
  };
  text += fmt::format(" The lead is {}{}, with a 95% interval from {} to {}.", spell(lead.mean),
                      in_units ? "" : " points", spell(lead.low), spell(lead.high));
  if (result.LeadOver(result.baseline()).low <= NegligibleLead(result)) {
    text += fmt::format(" Always giving the {} {}, and the pool does not clearly beat that.",
                        TaskOf(result.metric) == Task::kRegress ? "mean" : "commonest class",
                        account(result.baseline()));
  }
  return text;
}

std::string DescribeScheme(const BacktestResult& result) {
  const char* how = result.scheme == Scheme::kWithin
                        ? "each tested on a random 30% of its rows by a pool that knows the rest"
                    : result.scheme == Scheme::kPast
                        ? "each predicted by a pool of the domains before it"
                        : "each predicted by a pool of all the other domains";
  return fmt::format("Scheme {}: the mean over {}, {}; {} in all.", NameOf(result.scheme),
                     Counted(result.domains.size(), "domain"), how,
                     Counted(result.batches, "batch"));
}

}  // namespace

Report Describe(const BacktestResult& result) {
  std::map<std::string_view, std::string> meanings = {
      {"blend", "a mixture of the members"},
      {"best", "the first in the ranking"},
      {"uniform", "every model, equally"},
      {"newest", "the last domain's model"},
      {"everything", "one model of all domains"},
      {"hindsight", "each batch's best member, known only afterwards"},
      {"unadapted", "the blend without corrections"},
      {"mean", "always the mean target"},
      {"majority", "always the commonest class"}};
  meanings[NameOf(result.combine)] = "what `predict` does";
  Section overall{.table = {{"strategy", WordsFor(result.metric), ""}}};
  Section by_domain{.heading = "By domain", .table = {{"domain"}}};
  for (const std::string& domain : result.domains) by_domain.table.push_back({domain});
  std::vector<Bar> bars;
  Json strategies = Json::array();
  for (const BacktestResult::Strategy& one : result.strategies) {
    const std::string score = SpellScore(result.metric, one.score);
    overall.table.push_back({one.name, score, meanings.at(one.name)});
    if (!score.empty()) bars.push_back({one.name, one.score, 0, score, bars.empty()});
    by_domain.table.front().push_back(one.name);
    for (std::size_t d = 0; d < result.domains.size(); ++d)
      by_domain.table[d + 1].push_back(SpellScore(result.metric, one.scores[d]));
    strategies.push_back({{"name", one.name},
                          {"accuracy", one.accuracy},
                          {"by_domain", one.by_domain},
                          {"score", one.score},
                          {"scores", one.scores}});
  }
  overall.figure = BarChart(bars);
  overall.notes = {DescribeScheme(result)};
  if (result.scheme == Scheme::kPast) {
    overall.notes.push_back(fmt::format(
        "From the oldest, the domains were taken to be {}. The option `order` changes that.",
        QuotedList(result.order)));
  }
  const BacktestResult::Lead lead = result.LeadOver("everything");
  Shorten(by_domain, 50);
  std::vector sections = {overall, by_domain};
  sections.append_range(ScoreSections(result.card));
  return MakeReport({"backtest",
                     BacktestVerdict(result),
                     sections,
                     {{"scheme", NameOf(result.scheme)},
                      {"domains", result.domains},
                      {"order", result.order},
                      {"batches", result.batches},
                      {"metric", NameOf(result.metric)},
                      {"recalls", ScoresJson(result.card)["recalls"]},
                      {"helps", PoolHelps(result)},
                      {"lead", lead.mean},
                      {"low", lead.low},
                      {"high", lead.high},
                      {"strategies", strategies}}});
}

}  // namespace poolwise
