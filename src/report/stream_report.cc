#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/names.h"
#include "report/document.h"

namespace poolwise {

Report Describe(const StreamSummary& summary) {
  constexpr std::size_t kMaxLanes = 25;
  const auto& timeline = summary.timeline;
  const auto end_of = [&](std::size_t i) {
    return static_cast<double>(i + 1 < timeline.size() ? timeline[i + 1].first_row - 1
                                                       : summary.rows);
  };
  const auto begin_of = [&](std::size_t i) {
    return static_cast<double>(timeline[i].first_row - 1);
  };
  std::map<std::string, double> rows;
  for (std::size_t i = 0; i < timeline.size(); ++i)
    rows[timeline[i].model] += end_of(i) - begin_of(i);
  std::vector<std::string> lanes = Map(rows, [](const auto& one) { return one.first; });
  std::ranges::stable_sort(lanes, std::greater<>(),
                           [&](const std::string& name) { return rows[name]; });
  Section section{.heading = "The reported model, row by row",
                  .table = {{"model", "rows", "share"}}};
  for (const std::string& name : lanes) {
    section.table.push_back({name, fmt::format("{:.0f}", rows[name]),
                             Percent(rows[name] / static_cast<double>(summary.rows))});
  }
  Shorten(section, kMaxLanes);
  lanes.resize(std::min(lanes.size(), kMaxLanes));
  const auto spans = Map(Iota(timeline.size()), [&](std::size_t i) {
    return Span{IndexOf(lanes, timeline[i].model), begin_of(i), end_of(i)};
  });
  if (rows.size() > lanes.size()) lanes.emplace_back("(others)");
  if (!spans.empty()) section.figure = LaneChart(lanes, spans, static_cast<double>(summary.rows));
  const auto stretch = [](const StreamSummary::Stretch& one) {
    return Json{{"first_row", one.first_row}, {"model", one.model}};
  };
  return MakeReport(
      {"stream",
       fmt::format("Over {} the model changed {}, with {} and {} learned.",
                   Counted(summary.rows, "row"), Counted(summary.switches, "time"),
                   Counted(summary.alarms, "alarm"), Counted(summary.models_added, "model")),
       {section},
       {{"rows", summary.rows},
        {"switches", summary.switches},
        {"alarms", summary.alarms},
        {"models_added", summary.models_added},
        {"timeline", Map(timeline, stretch)}}});
}

std::string ToJson(const StreamEvent& event) {
  return Dump({{"event", NameOf(event.kind)},
               {"row", event.row},
               {"model", event.model},
               {"detail", event.detail}}) +
         '\n';
}

}  // namespace poolwise
