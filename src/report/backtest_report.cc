#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/names.h"
#include "report/document.h"

namespace poolwise {
namespace {

// A lead counts only if it is over two standard errors, from its spread over the domains.
std::string BacktestVerdict(const BacktestResult& result) {
  const auto find = [&](std::string_view name) {
    return *std::ranges::find(result.strategies, name, &BacktestResult::Strategy::name);
  };
  const bool best = result.combine == Combine::kBest;
  const BacktestResult::Strategy blend = find(best ? "best" : "blend");
  const BacktestResult::Strategy everything = find("everything");
  const double lead = blend.accuracy - everything.accuracy;
  const auto gaps = Map(Iota(result.domains.size()), [&](std::size_t d) {
    return blend.by_domain[d] - everything.by_domain[d] - lead;
  });
  const auto count = static_cast<double>(gaps.size());
  const double error = count > 1 ? std::sqrt(Dot(gaps, gaps) / (count - 1) / count) : 1;
  const char* verdict = lead > 0 ? "A pool helps here" : "One model on everything does better here";
  return fmt::format(
      "{}: on the average domain the {} is {} right, and one model on everything {}.",
      std::abs(lead) <= std::max(2 * error, 0.005) ? "Neither is clearly better here" : verdict,
      best ? "best-ranked model" : "blend", Percent(blend.accuracy), Percent(everything.accuracy));
}

}  // namespace

Report Describe(const BacktestResult& result) {
  std::map<std::string_view, std::string> meanings = {
      {"blend", "a mixture of the members"},
      {"best", "the first in the ranking"},
      {"uniform", "every model, equally"},
      {"newest", "the last domain's model"},
      {"everything", "one model of all domains"},
      {"hindsight", "each batch's best member, known only afterwards"}};
  meanings[NameOf(result.combine)] = "what `predict` does";
  Section overall{.table = {{"strategy", "accuracy", ""}}};
  Section by_domain{.heading = "By domain", .table = {{"domain"}}};
  for (const std::string& domain : result.domains) by_domain.table.push_back({domain});
  std::vector<Bar> bars;
  Json strategies = Json::array();
  for (const BacktestResult::Strategy& one : result.strategies) {
    overall.table.push_back({one.name, Percent(one.accuracy), meanings.at(one.name)});
    bars.push_back({one.name, one.accuracy, 0, Percent(one.accuracy), bars.empty()});
    by_domain.table.front().push_back(one.name);
    for (std::size_t d = 0; d < result.domains.size(); ++d)
      by_domain.table[d + 1].push_back(Percent(one.by_domain[d]));
    strategies.push_back(
        {{"name", one.name}, {"accuracy", one.accuracy}, {"by_domain", one.by_domain}});
  }
  overall.figure = BarChart(bars);
  overall.notes = {fmt::format(
      "Scheme {}: the mean over {}, each tested on {} 30% of its rows; {} in all.",
      NameOf(result.scheme), Counted(result.domains.size(), "domain"),
      result.scheme == Scheme::kPast ? "the last" : "a random", Counted(result.batches, "batch"))};
  Shorten(by_domain, 50);
  return MakeReport({"backtest",
                     BacktestVerdict(result),
                     {overall, by_domain},
                     {{"scheme", NameOf(result.scheme)},
                      {"domains", result.domains},
                      {"batches", result.batches},
                      {"strategies", strategies}}});
}

}  // namespace poolwise
