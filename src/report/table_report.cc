// The report on how a table is read.
#include "base/fail.h"
#include "report/columns.h"
#include "table/calendar.h"
#include "table/column_stats.h"
#include "table/feature_choice.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Returns a short account of the cells, and adds the figures to `json`.
std::string Values(const Column& column, Json& json) {
  constexpr std::size_t kMaxBytes = 60;
  constexpr std::size_t kMaxLevels = 100;
  if (column.holds_numbers()) {
    const ColumnStats stats = StatsOf(Table({column})).front();
    json.update({{"least", stats.min}, {"most", stats.max}});
    if (stats.min > stats.max) return "";
    if (column.type() == ColumnType::kDate)
      return FormatDate(stats.min) + " to " + FormatDate(stats.max);
    return fmt::format("{:g} to {:g}", stats.min, stats.max);
  }
  Indices codes = UsedCodes(column);
  json["levels"] = codes.size();
  if (column.type() == ColumnType::kVector) return "";
  if (codes.size() > kMaxLevels) return Counted(codes.size(), "distinct value");
  std::vector<std::string> levels = Gather(column.levels(), codes);
  std::ranges::sort(levels);
  return Abbreviated(QuotedList(levels), kMaxBytes);
}

}  // namespace

Report Describe(const Table& table, const FileLayout& layout, const Dataset& features) {
  std::vector<Column> read = table.columns();
  std::vector<bool> used(read.size());
  for (std::size_t k = 0; k < features.schema.fields.size(); ++k) {
    read[features.schema.fields[k].position] = features.features.columns()[k];
    used[features.schema.fields[k].position] = true;
  }
  Section columns{.table = {{"", "column", "type", "missing", "values", "feature", "why"}}};
  Json listed = Json::array();
  for (std::size_t i = 0; i < read.size(); ++i) {
    const Column& column = read[i];
    const Schema::Field field = FieldOf(column, i);
    const std::string suspicion = used[i] || column.format().unreadable
                                      ? ""
                                      : WhyNotFeature(table, i, false, features.labels);
    const std::string why = features.schema.target_position == i ? "it is the target"
                            : suspicion.empty()                  ? HowRead(field)
                                                                 : "it " + suspicion;
    listed.push_back({{"name", column.name()},
                      {"type", NameOf(column.type())},
                      {"missing", CountMissing(column)},
                      {"feature", bool{used[i]}},
                      {"why", why}});
    columns.table.push_back({std::to_string(i + 1), column.name(),
                             std::string(NameOf(column.type())),
                             std::to_string(CountMissing(column)), Values(column, listed.back()),
                             used[i] ? "yes" : "no", why});
  }
  Shorten(columns, 200);
  // A page is made to be passed on, so it leaves out the values, which are cells of the table.
  Section on_page = columns;
  constexpr std::ptrdiff_t kValuesColumn = 4;
  for (auto& row : on_page.table) row.erase(row.begin() + kValuesColumn);
  on_page.shown = Section::Shown::kOnPage;
  columns.shown = Section::Shown::kInText;
  const std::string delimiter(1, layout.delimiter);
  std::string how = layout.format;
  if (layout.format == "delimited") {
    how = fmt::format("text divided by {}, with {} header and a decimal {}",
                      delimiter == " "    ? "blanks"
                      : delimiter == "\t" ? "tabs"
                                          : Quoted(delimiter),
                      layout.header ? "a" : "no", layout.decimal == ',' ? "comma" : "point");
  }
  return MakeReport({"table",
                     fmt::format("{} has {} and {}, read as {}.", table.source(),
                                 Counted(table.rows(), "row"), Counted(read.size(), "column"), how),
                     {columns, on_page},
                     {{"format", layout.format},
                      {"delimiter", delimiter},
                      {"decimal", std::string(1, layout.decimal)},
                      {"header", layout.header},
                      {"title_lines", layout.title_lines},
                      {"rows", table.rows()},
                      {"columns", listed}}});
}

}  // namespace poolwise
