#include <map>

#include "base/fail.h"
#include "poolwise/names.h"
#include "report/document.h"

namespace poolwise {
namespace {

std::string BacktestVerdict(const BacktestResult& result) {
  const auto accuracy = [&](std::string_view name) {
    return std::ranges::find(result.strategies, name, &BacktestResult::Strategy::name)->accuracy;
  };
  const double lead = accuracy("blend") - accuracy("everything");
  constexpr double kLevel = 0.005;
  const char* verdict =
      lead > kLevel ? "A pool helps here" : "One model on everything does better here";
  return fmt::format("{}: the blend is right on {} of the rows, and one model on everything on {}.",
                     std::abs(lead) <= kLevel ? "A pool is level with one model here" : verdict,
                     Percent(accuracy("blend")), Percent(accuracy("everything")));
}

}  // namespace

Report Describe(const BacktestResult& result) {
  const std::map<std::string_view, std::string> meanings = {
      {"blend", "what `predict` does"},
      {"best", "the first in the ranking"},
      {"uniform", "every model, equally"},
      {"newest", "the last domain's model"},
      {"everything", "one model of all domains"},
      {"hindsight", "each batch's best member, known only afterwards"}};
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
  overall.notes = {fmt::format("Scheme {}: the mean over {}, in {}.", NameOf(result.scheme),
                               Counted(result.domains.size(), "domain"),
                               Counted(result.batches, "batch"))};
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
