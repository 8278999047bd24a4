// Runs the commands `assess` and `suggest`.
#include <fmt/format.h>

#include <algorithm>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {

void RunAssess(const Arguments& arguments, Console& console) {
  const Pool pool = OpenPool(arguments.store, console);
  const auto [table, columns] = ReadWhole(arguments, pool, console);
  const std::vector<Assessment> batches =
      pool.Assess(table, columns, arguments.blend, console.Step("assessing"));
  console.Show(columns.by ? Describe(batches) : Describe(batches.front()));
  const auto alarmed =
      std::ranges::find_if(batches, [](const Assessment& one) { return one.novelty.alarm(); });
  if (alarmed == batches.end()) return;
  const std::string place = columns.by ? fmt::format("in \"{}\", ", alarmed->name) : "";
  FailIfNovel(arguments, place + alarmed->novelty.Reason());
}

void RunSuggest(const Arguments& arguments, Console& console) {
  Output output(arguments.output, console);
  const Pool pool = OpenPool(arguments.store, console);
  const auto [table, columns] = ReadWhole(arguments, pool, console, /*all_verbatim=*/true);
  const std::vector<std::size_t> rows =
      pool.Suggest(table, columns, arguments.suggest, arguments.blend, console.Step("choosing"));
  output.Write(FormatForLabelling(table, rows, arguments.known, arguments.json));
  output.Finish();
}

}  // namespace poolwise::cli
