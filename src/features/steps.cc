#include "features/steps.h"

#include <map>

#include "features/date_parts.h"
#include "features/level_lookup.h"
#include "features/target_statistics.h"
#include "features/text_scores.h"
#include "features/vector_scores.h"
#include "table/builder.h"
#include "table/column_stats.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// From this many levels on, some are rare enough for their spelling to say more than their rows.
constexpr std::size_t kManyLevels = 100;
// Each of the first few dates is compared with each other one.
constexpr std::size_t kMaxComparedDates = 5;

// What becomes of one column.
struct Outcome {
  bool passed = false;
  std::vector<FittedStep> steps;
};

Outcome FitLevels(const Table& table, std::size_t i, const FoldedLabels& labels,
                  const Context& context) {
  const Column& column = table.columns()[i];
  const std::size_t levels = UsedCodes(column).size();
  if (column.type() == ColumnType::kCategory && levels <= Steps::kFewLevels)
    return {.passed = true};
  Outcome outcome;
  // Texts that hardly ever repeat have nothing to look up.
  if (column.type() != ColumnType::kText ||
      10 * levels < 9 * (column.size() - CountMissing(column)))
    outcome.steps.push_back(FitLevelLookup(table, i, labels));
  if (column.type() == ColumnType::kText || levels >= kManyLevels)
    outcome.steps.push_back(FitTextScores(table, i, labels, context));
  return outcome;
}

Outcome FitColumn(const Table& table, std::size_t i, const FoldedLabels& labels,
                  const Context& context) {
  switch (table.columns()[i].type()) {
    case ColumnType::kNumber:
      if (!table.columns()[i].format().declared && BehavesLikeCodes(table.columns()[i], labels))
        return {.passed = true, .steps = {FitLevelLookup(table, i, labels)}};
      break;
    case ColumnType::kTime:
      break;
    case ColumnType::kDate:
      return {.steps = {FitCalendar(table, i, context)}};
    case ColumnType::kVector:
      return {.steps = {FitVectorScores(table, i, labels, context)}};
    case ColumnType::kCategory:
    case ColumnType::kText:
    case ColumnType::kId:
      return FitLevels(table, i, labels, context);
  }
  return {.passed = true};
}

// A table needs a column in order to have rows.
Table FeatureTable(std::vector<Column> columns, const Table& source) {
  if (columns.empty()) columns.push_back(Column::Numbers("", std::vector<double>(source.rows())));
  return Table(std::move(columns), source.source(), source.named());
}

}  // namespace

const Column* TimeOrderOf(const Table& table) {
  // A date that many rows lack, such as that of a cancellation, does not order them.
  constexpr std::size_t kRowsPerMissingDate = 10;
  const auto found = std::ranges::find_if(table.columns(), [](const Column& column) {
    return column.type() == ColumnType::kDate &&
           kRowsPerMissingDate * CountMissing(column) < column.size();
  });
  return found == table.columns().end() ? nullptr : &*found;
}

Steps::Fitted Steps::Fit(const Table& table, const FoldedLabels& labels,
                         const TrendJudge& keep_trends, const Context& context) {
  const std::size_t width = table.columns().size();
  std::vector<Outcome> outcomes(width);
  context.ForWork(width, 100.0 * static_cast<double>(table.rows() * width),
                  [&](std::size_t i) { outcomes[i] = FitColumn(table, i, labels, context); });
  Steps steps;
  steps.passed_ = Where(width, [&](std::size_t i) { return outcomes[i].passed; });
  std::vector<Column> columns = Gather(table.columns(), *steps.passed_);
  Indices only_for_trees;
  const auto add = [&](const FittedStep& fitted) {
    if (fitted.columns.empty()) return;
    steps.steps_.push_back(fitted.step);
    for (const Column& column : fitted.columns) {
      if (fitted.only_for_trees) only_for_trees.push_back(columns.size());
      columns.push_back(column);
    }
  };
  for (const Outcome& outcome : outcomes) std::ranges::for_each(outcome.steps, add);
  if (steps.steps_.empty() && columns.size() == width) return {Steps(), table};

  const Indices dates =
      Where(width, [&](std::size_t i) { return table.columns()[i].type() == ColumnType::kDate; });
  for (std::size_t k = 0; k < std::min(dates.size(), kMaxComparedDates); ++k) {
    for (std::size_t start = 0; start < k; ++start)
      add(FitInterval(table, dates[k], dates[start], context));
  }
  const std::size_t before = columns.size();
  for (const std::size_t i : dates) add(FitTrend(table, i, context));
  if (const std::size_t trends = columns.size() - before;
      trends > 0 && before > 0 && !keep_trends(FeatureTable(columns, table), trends)) {
    columns.erase(columns.begin() + static_cast<std::ptrdiff_t>(before), columns.end());
    steps.steps_.resize(steps.steps_.size() - trends);
  }
  return {std::move(steps), FeatureTable(std::move(columns), table), std::move(only_for_trees)};
}

Table Steps::Apply(const Table& table, EncodingTally& tally, const Context& context) const {
  if (empty()) return table;
  std::vector<Column> columns = Gather(table.columns(), *passed_);
  for (const StepPtr& step : steps_)
    std::ranges::move(step->Apply(table, tally, context), std::back_inserter(columns));
  return FeatureTable(std::move(columns), table);
}

Schema Steps::FeatureSchema(const Schema& schema) const {
  if (empty()) return schema;
  const auto start = [](const Schema::Field& field) {
    return ColumnBuilder(field.name, field.type).Finish();
  };
  EncodingTally unused;
  const Runtime runtime;
  return SchemaOf(Apply(Table(Map(schema.fields, start)), unused, Context(runtime)));
}

Steps::Steps(const Record& record, const Schema& schema)
    : passed_(record.GetIndices("passed", schema.fields.size())) {
  static const std::map<std::string, StepPtr (*)(const Record&, const Schema&)> loaders = {
      {"date", LoadDateParts},
      {"levels", LoadLevelLookup},
      {"text", LoadTextScores},
      {"vector", LoadVectorScores}};
  for (const Record& step : record.Get<Record>("steps")) {
    const auto loader = loaders.find(step.GetOne<std::string>("kind"));
    RequireStored(loader != loaders.end(), "step");
    steps_.push_back(loader->second(step, schema));
  }
}

Record Steps::Save() const {
  Record record;
  record.PutIndices("passed", passed_.value_or(Indices()))
      .Put("steps", Map(steps_, [](const StepPtr& step) { return step->Save(); }));
  return record;
}

}  // namespace poolwise
