#include "base/fail.h"
#include "base/sequence.h"
#include "report/document.h"

namespace poolwise {

Report Describe(const Explanation& explanation) {
  constexpr std::size_t kMaxShown = 25;
  constexpr std::size_t kMaxNamed = 3;
  const bool regress = explanation.task == Task::kRegress;
  const Indices order = OrderBy(explanation.columns.size(),
                                [&](std::size_t k) { return -explanation.importance[k]; });
  Section section{.table = {{"column", "importance"}}};
  std::vector<Bar> bars;
  Json columns = Json::array();
  for (const std::size_t k : order) {
    const std::string points = regress ? SpellValue(explanation.importance[k])
                                       : fmt::format("{:.1f}", 100 * explanation.importance[k]);
    section.table.push_back({explanation.columns[k], points});
    if (bars.size() < kMaxShown)
      bars.push_back(
          {explanation.columns[k], explanation.importance[k], 0, points, bars.size() < kMaxNamed});
    columns.push_back(
        {{"column", explanation.columns[k]}, {"importance", explanation.importance[k]}});
  }
  Shorten(section, kMaxShown);
  section.figure = BarChart(bars);
  const char* of_classes = explanation.labelled ? "raises the probability of the true class"
                                                : "moves the probability of the predicted class";
  const char* of_values =
      explanation.labelled ? "moves the prediction towards the target" : "moves the prediction";
  section.notes.push_back(
      fmt::format("The importance is by how {} a column {}, on average over {}. Columns that say "
                  "the same share the credit.",
                  regress ? "much" : "many points", regress ? of_values : of_classes,
                  Counted(explanation.explained_rows, "row")));
  const Indices leaders(order.begin(),
                        order.begin() + std::min<std::ptrdiff_t>(kMaxNamed, std::ssize(order)));
  return MakeReport({"explanation",
                     fmt::format("The predictions rest most on {}.",
                                 QuotedList(Gather(explanation.columns, leaders))),
                     {section},
                     {{"columns", columns},
                      {"labelled", explanation.labelled},
                      {"explained_rows", explanation.explained_rows}}});
}

}  // namespace poolwise
