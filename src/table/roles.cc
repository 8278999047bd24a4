// Divides a table into features, labels and the rest, and spots the columns that only name rows.
#include <algorithm>
#include <array>
#include <cmath>

#include "base/context.h"
#include "base/fail.h"
#include "poolwise/table.h"
#include "table/cells.h"
#include "table/column_finder.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// With fewer rows, distinct or consecutive values are too easily chance.
constexpr std::size_t kRowsToJudge = 10;

bool NamedLikeId(const std::string& name) {
  const std::string lower = Lowercase(name);
  if (lower == "id") return true;
  if (lower.size() <= 3 || !lower.ends_with("id")) return false;
  const char before = name[name.size() - 3];
  const bool camel_case = before >= 'a' && before <= 'z' && name[name.size() - 2] == 'I';
  return camel_case || Contains(std::string_view("_ .-"), before);
}

bool IsWhole(const Column& column) {
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.number(row) != std::floor(column.number(row))) return false;
  }
  return true;
}

bool IsFlag(const Column& column) {
  const bool text = column.type() == ColumnType::kCategory;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (text ? column.text(row) != "0" && column.text(row) != "1"
             : column.number(row) != 0 && column.number(row) != 1) {
      return false;
    }
  }
  return true;
}

// `leading` is for a first column with no name, where an id is likely and less evidence will do.
const char* WhyNotWholeNumbers(const Column& column, bool leading) {
  const std::size_t rows = column.size();
  if (rows < kRowsToJudge) return nullptr;
  auto values = Map(Iota(rows), [&](std::size_t row) { return column.number(row); });
  const bool rising = std::ranges::is_sorted(values);
  const auto [min_value, max_value] = std::ranges::minmax(values);
  const double span = (max_value - min_value + 1) / static_cast<double>(rows);
  if (span != 1 && !leading) return nullptr;
  SortUnique(values);
  const bool distinct = values.size() == rows;
  if (distinct && span == 1 && (rising || min_value == 0 || min_value == 1)) return "a row counter";
  if (!leading || rows < 3 * kRowsToJudge) return nullptr;
  const bool serial_numbers = 10 * values.size() >= 9 * rows && min_value >= 10'000;
  return serial_numbers || (distinct && (rising || span <= 4)) ? "an id" : nullptr;
}

const char* WhyNotText(const Column& column) {
  std::vector<bool> seen(column.levels().size());
  std::size_t distinct = 0;
  std::size_t dates = 0;
  constexpr std::size_t kLevelsToTry = 50;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.missing(row) || seen[column.code(row)]) continue;
    seen[column.code(row)] = true;
    if (++distinct <= kLevelsToTry && LooksLikeDate(column.text(row))) ++dates;
  }
  if (2 * dates > std::min(distinct, kLevelsToTry)) return "a date or time";
  return column.size() >= kRowsToJudge && 100 * distinct >= 95 * column.size() ? "an id" : nullptr;
}

// Says what the column looks like, such as "an id", or returns null if it is a feature.
const char* WhyNotFeature(const Table& table, std::size_t position, bool keep_empty) {
  const Column& column = table.columns()[position];
  const std::string lower = Lowercase(column.name());
  const bool unnamed = column.name() == Table::PositionName(position);
  // A stand-in name on its own marks an empty header cell, but c1 beside c2 is a real name.
  const bool index =
      position == 0 && table.named() && table.columns().size() > 1 &&
      (lower == "unnamed: 0" || (unnamed && table.columns()[1].name() != Table::PositionName(1)));
  const bool text = column.type() == ColumnType::kCategory;
  // Nothing can be learned from an empty column, and its type is unknown.
  if (column.size() >= kRowsToJudge && !column.has_value())
    return keep_empty ? nullptr : "an empty column";
  // In a table of word counts, "date" and "id" are just words.
  if (IsFlag(column)) return nullptr;
  if (Contains(std::array{"date", "datetime", "timestamp"}, lower)) return "a date or time";
  if (!text && !IsWhole(column)) return nullptr;
  if (NamedLikeId(column.name())) return "an id";
  if (text) return WhyNotText(column);
  return index ? "a row index" : WhyNotWholeNumbers(column, position == 0 && unnamed);
}

Indices ChooseFeatures(const Table& table, Indices taken, Indices included, bool keep_empty,
                       const Context& context) {
  std::ranges::sort(taken);
  std::ranges::sort(included);
  const std::size_t width = table.columns().size();
  Indices free = Where(width, [&](std::size_t i) { return !std::ranges::binary_search(taken, i); });
  if (free.empty()) Fail<DataError>("{} has no column left to use as a feature.", table.source());
  std::vector<const char*> reasons(width);
  context.For(free.size(), [&](std::size_t i) {
    if (!std::ranges::binary_search(included, free[i]))
      reasons[free[i]] = WhyNotFeature(table, free[i], keep_empty);
  });
  Indices features;
  for (const std::size_t i : free) {
    if (reasons[i] == nullptr) features.push_back(i);
  }
  if (features.empty()) return free;  // The suspect columns are all there is to learn from.
  for (const std::size_t i : free) {
    if (reasons[i] == nullptr) continue;
    context.Notice(
        fmt::format("left out column {}, which looks like {}; keep it with {}",
                    Quoted(table.columns()[i].name()), reasons[i],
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
  Dataset part(features.Take(rows), take(labels));
  part.schema = schema;
  part.label_type = label_type;
  part.readers = readers;
  part.groups = take(groups);
  part.domains = take(domains);
  if (!weights.empty()) part.weights = Gather(weights, rows);
  return part;
}

Dataset AssignRoles(const Table& table, const Roles& roles, const Runtime& runtime,
                    const Schema* schema) {
  const std::vector<std::string> names = table.names();
  RequireDistinctNames(names, table.source());
  const ColumnFinder finder(names, table.source());
  const auto find = [&](const std::string& name) { return finder.Position(name); };
  Indices taken = Map(roles.ignore, find);
  const auto take = [&](const std::string& name) -> std::optional<Column> {
    if (name.empty()) return std::nullopt;
    return table.columns()[taken.emplace_back(find(name))];
  };
  const auto labels = take(roles.target);
  const auto groups = take(roles.groups);
  const auto domains = take(roles.domains);
  const auto weights = take(roles.weights);
  for (const std::optional<Column>& other : {groups, domains, weights}) {
    if (labels && other && other->name() == labels->name())
      Fail<OptionError>("the target {} cannot take another role too", Quoted(labels->name()));
  }

  const Indices features = schema != nullptr
                               ? Locate(*schema, names, table.named(), table.source())
                               : ChooseFeatures(table, taken, Map(roles.include, find),
                                                roles.keep_empty, Context(runtime));
  std::vector<bool> is_feature(names.size());
  for (const std::size_t i : features) is_feature[i] = true;
  for (const std::size_t i : taken) {
    if (!is_feature[i]) continue;
    Fail<DataError>(
        "{}: column {} is one of the stored features, so it cannot be ignored or take another "
        "role.",
        table.source(), Quoted(names[i]));
  }
  Dataset data(Table(Gather(table.columns(), features), table.source(), table.named()), labels);
  for (std::size_t i = 0; i < features.size(); ++i) data.schema.fields[i].position = features[i];
  data.schema.source_width = names.size();
  if (taken.empty() && features.size() < names.size() && table.named())
    data.schema.source_names = names;
  if (labels) data.schema.target_position = find(roles.target);
  if (labels && labels->type() == ColumnType::kCategory &&
      std::ranges::all_of(labels->levels(), IsPlainInteger))
    data.label_type = LabelType::kInteger;
  data.groups = groups;
  data.domains = domains;
  if (weights) {
    const Column numbers = weights->As(ColumnType::kNumber);
    data.weights = Map(Iota(numbers.size()), [&](std::size_t row) { return numbers.number(row); });
  }
  return data;
}

}  // namespace poolwise
