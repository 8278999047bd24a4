#include "predict/groups.h"

#include <ranges>

#include "base/fail.h"
#include "poolwise/types.h"
#include "predict/known_labels.h"
#include "rank/column_checks.h"
#include "table/labels.h"
#include "table/schema.h"
#include "table/spellings.h"

namespace poolwise {
namespace {

// Another tool's model is given the caller's whole table, so it runs once for all the groups.
class WholeTableModels {
 public:
  WholeTableModels(const ExternalModels& external, const Table& table)
      : external_(external), table_(table) {}

  ExternalModels For(const Indices& rows) {
    if (!external_.predict) return external_;
    return {external_.can_run,
            [this, &rows](const std::string& name, const std::string& uri, const Table&) {
              if (!answers_.contains(name)) answers_[name] = external_.predict(name, uri, table_);
              const Predictions& all = answers_[name];
              const std::size_t width = all.probabilities.size() / table_.rows();
              Predictions own{.classes = all.classes};
              if (all.values.size() == table_.rows()) own.values = Gather(all.values, rows);
              // An answer of the wrong size is left empty, for the caller to refuse.
              if (width * table_.rows() != all.probabilities.size()) return own;
              for (const std::size_t row : rows)
                std::copy_n(all.probabilities.data() + row * width, width,
                            std::back_inserter(own.probabilities));
              return own;
            }};
  }

 private:
  const ExternalModels& external_;
  const Table& table_;
  std::map<std::string, Predictions> answers_;
};

Predictions InterleaveValues(std::span<const Predictions> parts, std::span<const Indices> places,
                             std::size_t rows) {
  Predictions all{.label_type = LabelType::kContinuous};
  for (std::size_t g = 0; g < parts.size(); ++g) {
    all.filled.Add(parts[g].filled);
    for (const auto field :
         {&Predictions::values, &Predictions::spreads, &Predictions::lows, &Predictions::highs}) {
      if (!(parts[g].*field).empty()) (all.*field).resize(rows);
      for (const auto [place, value] : std::views::zip(places[g], parts[g].*field))
        (all.*field)[place] = value;
    }
  }
  return all;
}

// The parts may have different classes, from known labels or from another tool's model.
Predictions Interleave(std::span<const Predictions> parts, std::span<const Indices> places,
                       std::size_t rows, bool probabilities) {
  if (parts.front().regresses()) return InterleaveValues(parts, places, rows);
  Predictions all{.labels = Indices(rows), .label_type = parts.front().label_type};
  Dictionary seen;
  for (const Predictions& part : parts) {
    for (const std::string& name : part.classes) seen.Add(name);
    all.filled.Add(part.filled);
  }
  all.classes = seen.levels();
  SortClasses(all.classes, all.label_type);
  const Dictionary columns(all.classes);
  if (probabilities) all.probabilities.resize(rows * all.classes.size());
  if (!parts.front().set_floors.empty()) all.set_floors.resize(rows);
  for (std::size_t g = 0; g < parts.size(); ++g) {
    const auto own =
        Map(parts[g].classes, [&](const std::string& name) { return columns.Find(name); });
    for (std::size_t i = 0; i < places[g].size(); ++i) {
      all.labels[places[g][i]] = own[parts[g].labels[i]];
      if (!all.set_floors.empty()) all.set_floors[places[g][i]] = parts[g].set_floors[i];
      for (std::size_t c = 0; c < own.size() && probabilities; ++c)
        all.probabilities[places[g][i] * all.classes.size() + own[c]] =
            parts[g].probabilities_of(i)[c];
    }
  }
  return all;
}

// Returns each group's name and rows.
std::vector<std::pair<std::string, Indices>> GroupsOf(const std::optional<Column>& by,
                                                      std::size_t rows) {
  if (!by) return {{"", Iota(rows)}};
  const Factor factor(*by);
  std::vector<std::pair<std::string, Indices>> groups;
  for (Indices& places : factor.RowsByValue())
    groups.emplace_back(factor.values[groups.size()], std::move(places));
  Indices rest =
      Where(rows, [&](std::size_t row) { return factor.codes[row] == Factor::kMissing; });
  if (!rest.empty()) groups.emplace_back("", std::move(rest));
  return groups;
}

// Names the columns that the rows seem to have been grouped by. Each has one value in every group.
std::vector<std::string> GroupingColumns(const Table& table, const std::optional<Column>& by,
                                         std::span<const std::pair<std::string, Indices>> groups) {
  std::vector<std::string> names;
  for (const Column& column : by ? table.columns() : std::span<const Column>()) {
    const auto is_constant = [&](const Indices& rows) {
      return std::ranges::all_of(
          rows, [&](std::size_t row) { return column.text(row) == column.text(rows.front()); });
    };
    if (column.name() == by->name() ||
        (std::ranges::all_of(groups | std::views::values, is_constant) &&
         !is_constant(Iota(table.rows()))))
      names.push_back(column.name());
  }
  return names;
}

}  // namespace

std::string GroupedPredictions::Alarm() const {
  const Indices alarmed =
      Where(groups.size(), [&](std::size_t g) { return groups[g].novelty.alarm(); });
  if (alarmed.empty()) return "";
  const Group& first = groups[alarmed.front()];
  if (groups.size() == 1 && first.name.empty()) return first.novelty.Reason();
  return fmt::format("in {}{}, {}", Quoted(first.name),
                     alarmed.size() > 1 ? fmt::format(" (one of {} with an alarm)",
                                                      Counted(alarmed.size(), "batch"))
                                        : "",
                     first.novelty.Reason());
}

BatchColumns SpelledAsClasses(BatchColumns columns, const Table& table, const Snapshot& snapshot,
                              const Context& context) {
  for (const auto& [column, noun] :
       {std::pair(&columns.by, "domain value"), std::pair(&columns.labels, "label"),
        std::pair(&columns.known, "known label"), std::pair(&columns.given, "prediction")}) {
    if (!*column) continue;
    if ((*column)->size() != table.rows()) {
      Fail<DataError>("{} has {} but {}.", table.source(), Counted(table.rows(), "row"),
                      Counted((*column)->size(), noun));
    }
    if (column != &columns.by)
      *column = snapshot.regresses() ? AsTargets(WithoutValues(**column, snapshot.schema().missing))
                                     : KnownLabels(**column, snapshot.classes(), context.runtime());
  }
  return columns;
}

void ForEachGroup(const SnapshotPtr& snapshot, const Table& table, const BatchColumns& columns,
                  const BlendOptions& options, Outputs outputs, const Context& context,
                  const std::function<void(PredictedGroup)>& visit) {
  if (table.rows() == 0) Fail<DataError>("{} has no rows.", table.source());
  const Table whole = Conform(snapshot->schema(), table);
  const BatchColumns spelled = SpelledAsClasses(columns, table, *snapshot, context);
  const auto groups = GroupsOf(columns.by, table.rows());
  const std::vector<std::string> grouping = GroupingColumns(whole, columns.by, groups);
  WholeTableModels external(options.external, whole);
  const Runtime quiet = context.Silent();
  for (const auto& group : groups) {
    const Indices& places = group.second;
    const Context step(context,
                       static_cast<double>(places.size()) / static_cast<double>(whole.rows()));
    const auto own = [&](const std::optional<Column>& column) {
      return column ? std::optional(column->Take(places)) : std::nullopt;
    };
    const Table rows = groups.size() == 1 ? whole : whole.Take(places);
    BlendOptions settings = options;
    settings.external = external.For(places);
    Novelty novelty;
    const Predictor predictor(
        snapshot, PlanBatch(snapshot, {rows, own(spelled.labels)}, settings, step, &novelty), step);
    std::erase_if(novelty.columns, [&](const Novelty::ColumnAlarm& alarm) {
      return alarm.problem == kStuckProblem && Contains(grouping, alarm.column);
    });
    const std::optional<Column> known = own(spelled.known);
    Predictions predictions = predictor.Predict(rows, settings.external, Context(quiet),
                                                known ? Outputs::kProbabilities : outputs);
    if (known && snapshot->regresses()) {
      UseKnownTargets(rows, *known, predictor.value_rule(), predictions, step);
    } else if (known) {
      UseKnownLabels(rows, *known, predictor.rule(), predictions, step);
    }
    visit({group.first, places, rows, known, predictor.plan(), predictor.rule(), std::move(novelty),
           std::move(predictions)});
  }
}

GroupedPredictions PredictGroups(const SnapshotPtr& snapshot, const Table& table,
                                 const BatchColumns& columns, const BlendOptions& options,
                                 Outputs outputs, const Context& context) {
  GroupedPredictions result;
  std::vector<Predictions> parts;
  std::vector<Indices> places;
  ForEachGroup(snapshot, table, columns, options, outputs, context, [&](PredictedGroup group) {
    result.groups.push_back({group.name, group.places.size(), group.plan.adaptation,
                             std::move(group.novelty),
                             group.known ? group.known->size() - CountMissing(*group.known) : 0});
    parts.push_back(std::move(group.predictions));
    places.push_back(group.places);
  });
  result.predictions = Interleave(parts, places, table.rows(),
                                  outputs == Outputs::kProbabilities || options.decision.coverage);
  return result;
}

Indices SuggestInGroups(const SnapshotPtr& snapshot, const Table& table,
                        const BatchColumns& columns, const SuggestOptions& suggest,
                        const BlendOptions& options, const Context& context) {
  CheckLimits(suggest);
  Indices rows;
  const auto add = [&](const PredictedGroup& group) {
    const Indices picks =
        SuggestRows(group.rows, group.known, group.predictions, suggest.count, context);
    std::ranges::copy(Gather(group.places, picks), std::back_inserter(rows));
  };
  ForEachGroup(snapshot, table, columns, options, Outputs::kProbabilities, context, add);
  return rows;
}

}  // namespace poolwise
