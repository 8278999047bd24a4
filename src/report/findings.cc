#include "report/findings.h"

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {

Section AlarmsSection(const Novelty& novelty) {
  constexpr std::size_t kMaxShown = 15;
  Section section{"Columns unlike the pool's", {}, {{"column", "problem", "rows"}}};
  for (const auto& one : novelty.columns)
    section.table.push_back({one.column, one.problem, Percent(one.share)});
  Shorten(section, kMaxShown);
  return section;
}

Section DifferencesSection(ColumnDifferences differences, const std::string& member) {
  Section section{.heading = fmt::format("Where the batch differs most from {}", Quoted(member)),
                  .table = {{"column", "distance", "how"}}};
  for (const auto& one : differences)
    section.table.push_back({one.column, fmt::format("{:.2f}", one.distance), one.description});
  std::vector<Shift> shifts;
  for (const auto& one : differences) {
    if (one.deviation + one.usual_deviation > 0)
      shifts.push_back({one.column, one.shift, one.deviation, one.usual_deviation});
  }
  if (!shifts.empty()) section.figure = ShiftChart(shifts);
  if (!differences.empty()) section.notes = {"Distances are in standard deviations of the column."};
  return section;
}

Json FindingsJson(const Novelty& novelty, ColumnDifferences differences) {
  const auto alarm = [](const auto& one) {
    return Json{{"column", one.column}, {"problem", one.problem}, {"share", one.share}};
  };
  const auto difference = [](const auto& one) {
    return Json{
        {"column", one.column}, {"distance", one.distance}, {"description", one.description}};
  };
  return {{"novel_share", novelty.novel_share},
          {"novel", novelty.alarm()},
          {"column_alarms", Map(novelty.columns, alarm)},
          {"differences", Map(differences, difference)}};
}

}  // namespace poolwise
