// Divides a table into features, labels and the rest.
#include <algorithm>

#include "base/context.h"
#include "base/fail.h"
#include "poolwise/table.h"
#include "poolwise/types.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/column_finder.h"
#include "table/feature_choice.h"
#include "table/schema.h"
#include "table/spellings.h"

namespace poolwise {
namespace {

Indices ChooseFeatures(const Table& table, Indices taken, Indices included, const Roles& roles,
                       const std::optional<Column>& labels, const Context& context) {
  std::ranges::sort(taken);
  std::ranges::sort(included);
  const std::vector<Column>& columns = table.columns();
  Indices free =
      Where(columns.size(), [&](std::size_t i) { return !std::ranges::binary_search(taken, i); });
  std::erase_if(free, [&](std::size_t i) {
    const CellFormat& format = columns[i].format();
    if (!format.unreadable) return false;
    if (std::ranges::binary_search(included, i)) throw DataError(format.reason);
    context.Notice(fmt::format("left out column {}: {}", Quoted(columns[i].name()), format.reason));
    return true;
  });
  if (free.empty()) Fail<DataError>("{} has no column left to use as a feature.", table.source());
  if (roles.include_all) return free;
  std::vector<std::string> reasons(columns.size());
  context.For(free.size(), [&](std::size_t i) {
    if (!std::ranges::binary_search(included, free[i]))
      reasons[free[i]] = WhyNotFeature(table, free[i], roles.keep_empty, labels);
  });
  Indices features;
  for (const std::size_t i : free) {
    if (reasons[i].empty()) features.push_back(i);
  }
  if (features.empty()) return free;  // The suspect columns are all there is to learn from.
  for (const std::size_t i : free) {
    if (reasons[i].empty()) continue;
    context.Notice(fmt::format(
        "left out column {}, which {}; keep it with {}", Quoted(columns[i].name()), reasons[i],
        Spelled("--include", "Classifier(include=...)", "`Roles::include`")));
  }
  return features;
}

}  // namespace

Dataset::Dataset(Table features, std::optional<Column> labels)
    : features(std::move(features)), schema(SchemaOf(this->features)), labels(std::move(labels)) {}

Dataset Dataset::Take(std::span<const std::size_t> rows) const {
  const auto take = [&](const std::optional<Column>& column) {
    return column ? std::optional(column->Take(rows)) : std::nullopt;
  };
  // A small part would otherwise pay, at each look at its levels, for all the texts of the whole.
  constexpr std::size_t kMaxLevelsPerRow = 4;
  const auto own = [&](const Column& column) {
    const bool many =
        !column.holds_numbers() && column.levels().size() > kMaxLevelsPerRow * rows.size();
    return many ? Compacted(column.Take(rows)) : column.Take(rows);
  };
  Dataset part(Table(Map(features.columns(), own), features.source(), features.named()),
               take(labels));
  part.schema = schema;
  part.label_type = label_type;
  part.readers = readers;
  part.widened = widened;
  part.groups = take(groups);
  part.domains = take(domains);
  if (!weights.empty()) part.weights = Gather(weights, rows);
  return part;
}

void Dataset::SetTargets(const Column& targets) {
  labels = AsTargets(WithoutValues(targets, schema.missing));
  label_type = LabelType::kContinuous;
}

Dataset AssignRoles(const Table& table, const Roles& roles, const Runtime& runtime,
                    const Schema* schema) {
  const std::vector<std::string> names = table.names();
  const ColumnFinder finder(names, table.source());
  const auto find = [&](const std::string& name) { return finder.Position(name); };
  Indices taken = Map(roles.ignore, find);
  const auto take = [&](const std::string& name) -> std::optional<Column> {
    if (name.empty()) return std::nullopt;
    return table.columns()[taken.emplace_back(find(name))];
  };
  const auto take_labels = [&](const std::string& name) {
    const std::optional<Column> column = take(name);
    return column ? std::optional(TidyLabels(*column)) : std::nullopt;
  };
  const bool regress = roles.task == Task::kRegress;
  const auto labels = roles.target.empty() ? roles.labels
                      : regress            ? take(roles.target)
                                           : take_labels(roles.target);
  const auto groups = take_labels(roles.groups);
  const auto domains = take_labels(roles.domains);
  const auto weights = take(roles.weights);
  for (const std::optional<Column>& other : {groups, domains, weights}) {
    if (!roles.target.empty() && other && other->name() == labels->name())
      Fail<OptionError>("the target {} cannot take another role too", Quoted(labels->name()));
  }

  const Indices features =
      schema != nullptr
          ? Locate(*schema, names, table.named(), table.source())
          : ChooseFeatures(table, taken, Map(roles.include, find), roles, labels, Context(runtime));
  std::vector<bool> is_feature(names.size());
  for (const std::size_t i : features) is_feature[i] = true;
  for (const std::size_t i : taken) {
    if (!is_feature[i]) continue;
    Fail<DataError>(
        "{}: column {} is one of the stored features, so it cannot be ignored or take another "
        "role.",
        table.source(), Quoted(names[i]));
  }
  std::vector<Column> columns = Gather(table.columns(), features);
  if (schema == nullptr) {
    RequireDistinctNames(names, table.source());
    for (Column& column : columns) column = AsFeature(column);
  }
  Dataset data(Table(std::move(columns), table.source(), table.named()), labels);
  for (std::size_t i = 0; i < features.size(); ++i) {
    data.schema.fields[i].position = features[i];
    if (schema != nullptr && schema->fields[i].type == data.schema.fields[i].type)
      data.schema.fields[i].format = schema->fields[i].format;
  }
  if (schema != nullptr) data.schema.missing = schema->missing;
  data.schema.source_width = names.size();
  if (taken.size() == roles.ignore.size() && features.size() < names.size() && table.named())
    data.schema.source_names = names;
  if (!roles.target.empty()) data.schema.target_position = find(roles.target);
  if (labels && regress) {
    data.SetTargets(*labels);
  } else if (labels && !labels->holds_numbers() &&
             std::ranges::all_of(labels->levels(), IsPlainInteger)) {
    data.label_type = LabelType::kInteger;
  }
  data.groups = groups;
  data.domains = domains;
  if (weights) {
    const Column numbers = weights->As(ColumnType::kNumber);
    data.weights = Map(Iota(numbers.size()), [&](std::size_t row) { return numbers.number(row); });
  }
  return data;
}

}  // namespace poolwise
