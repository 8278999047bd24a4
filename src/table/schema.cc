#include "table/schema.h"

#include <unordered_map>

#include "base/fail.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/limits.h"

namespace poolwise {
namespace {

Indices LocateByPosition(const Schema& schema, std::size_t width, std::string_view source) {
  if (width == schema.fields.size()) return Iota(width);
  const bool target_removed =
      !schema.named && schema.target_position && width + 1 == schema.source_width;
  if (width != schema.source_width && !target_removed) {
    Fail<DataError>(
        "{} has {}, but {} are needed. Columns are matched by position, because one side has no "
        "column names.",
        source, Counted(width, "column"), schema.fields.size());
  }
  return Map(schema.fields, [&](const Schema::Field& field) {
    return field.position - (target_removed && field.position > schema.target_position ? 1 : 0);
  });
}

}  // namespace

Schema SchemaOf(const Table& table) {
  Schema schema;
  for (const Column& column : table.columns()) {
    schema.fields.push_back({column.name(), column.type(), schema.fields.size()});
  }
  schema.named = table.named();
  schema.source_width = schema.fields.size();
  return schema;
}

void RequireDistinctNames(std::span<const std::string> names, std::string_view source) {
  Dictionary seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const auto first = static_cast<std::size_t>(seen.Add(names[i])); first != i) {
      Fail<DataError>("{}: columns {} and {} are both named {}. Rename one.", source, first + 1,
                      i + 1, Quoted(names[i]));
    }
  }
}

Indices Locate(const Schema& schema, std::span<const std::string> names, bool named,
               std::string_view source) {
  if (!named || !schema.named) return LocateByPosition(schema, names.size(), source);
  const auto in_order = [](const Schema::Field& field, const std::string& name) {
    return field.name == name;
  };
  if (std::ranges::equal(schema.fields, names, in_order)) return Iota(names.size());

  RequireDistinctNames(names, source);
  const Dictionary exact({names.begin(), names.end()});
  const Dictionary wanted(Map(schema.fields, [](const auto& field) { return field.name; }));
  std::unordered_map<std::string, Indices> loose;  // the columns that no field names exactly
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (wanted.Find(names[i]) == Column::kMissing) loose[Lowercase(Trim(names[i]))].push_back(i);
  }
  Indices positions;
  std::vector<std::string> absent;
  for (const Schema::Field& field : schema.fields) {
    if (const std::int32_t position = exact.Find(field.name); position != Column::kMissing) {
      positions.push_back(position);
    } else if (Indices& alike = loose[Lowercase(Trim(field.name))]; alike.size() == 1) {
      positions.push_back(alike.front());
      alike.clear();
    } else {
      absent.push_back(field.name);
    }
  }
  if (!absent.empty()) {
    Fail<DataError>("{} lacks the column{} {}. Its columns are {}.", source,
                    absent.size() == 1 ? "" : "s", QuotedList(absent), QuotedList(names));
  }
  return positions;
}

Table Conform(const Schema& schema, const Table& table) {
  const auto fits = [](const Schema::Field& field, const Column& column) {
    return field.type == column.type() && field.name == column.name();
  };
  if (table.named() == schema.named && std::ranges::equal(schema.fields, table.columns(), fits))
    return table.WithVerbatim({});
  const Indices positions = schema.named && table.named()
                                ? Locate(schema, table.names(), true, table.source())
                                : LocateByPosition(schema, table.columns().size(), table.source());
  std::vector<Column> columns;
  columns.reserve(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Schema::Field& field = schema.fields[i];
    const Column& column = table.columns()[positions[i]];
    columns.push_back(column.type() == field.type ? column.Renamed(field.name)
                                                  : column.As(field.type).Renamed(field.name));
  }
  return Table(std::move(columns), table.source(), schema.named);
}

Record SaveSchema(const Schema& schema) {
  Record record;
  record.Put("names", Map(schema.fields, [](const auto& field) { return field.name; }))
      .PutIndices("types",
                  Map(schema.fields, [](const auto& f) { return static_cast<int>(f.type); }))
      .PutIndices("positions", Map(schema.fields, [](const auto& field) { return field.position; }))
      .PutCount("named", schema.named)
      .PutCount("source_width", schema.source_width);
  if (schema.target_position) record.PutCount("target_position", *schema.target_position);
  if (!schema.source_names.empty()) record.Put("source_names", schema.source_names);
  return record;
}

Schema LoadSchema(const Record& record) {
  Schema schema;
  schema.named = record.GetFlag("named");
  schema.source_width = record.GetCount("source_width", limits::kColumns);
  const Indices types = record.GetIndices("types", kEnumeratorCount<ColumnType>);
  const Indices positions = record.GetIndices("positions", schema.source_width);
  const auto& names = record.Get<std::string>("names", types.size());
  RequireStored(!types.empty() && positions.size() == types.size(), "schema");
  if (record.Has("target_position")) {
    schema.target_position = record.GetCount("target_position", schema.source_width - 1);
    RequireStored(!Contains(positions, *schema.target_position), "schema");
  }
  if (record.Has("source_names"))
    schema.source_names = record.Get<std::string>("source_names", schema.source_width);
  for (std::size_t i = 0; i < types.size(); ++i) {
    schema.fields.push_back({names[i], static_cast<ColumnType>(types[i]), positions[i]});
  }
  return schema;
}

Record SaveCells(const Table& table) {
  const auto number_columns =
      std::ranges::count(table.columns(), ColumnType::kNumber, &Column::type);
  std::vector<double> numbers(number_columns * table.rows());
  double* next = numbers.data();
  std::vector<std::int32_t> codes;
  Dictionary levels;
  for (const Column& column : table.columns()) {
    if (column.type() == ColumnType::kNumber) {
      for (std::size_t row = 0; row < column.size(); ++row) *next++ = column.number(row);
      continue;
    }
    for (std::size_t row = 0; row < column.size(); ++row) {
      codes.push_back(column.missing(row) ? Column::kMissing
                                          : levels.Add(column.levels()[column.code(row)]));
    }
  }
  Record record;
  record.PutCount("rows", table.rows())
      .Put("numbers", std::move(numbers))
      .Put("codes", std::move(codes))
      .Put("levels", levels.levels());
  return record;
}

Table LoadCells(const Record& record, const Schema& schema) {
  const std::size_t rows = record.GetCount("rows", limits::kCells);
  const auto number_columns = static_cast<std::size_t>(std::ranges::count_if(
      schema.fields, [](const auto& field) { return field.type == ColumnType::kNumber; }));
  const auto numbers = std::make_shared<const std::vector<double>>(
      record.Get<double>("numbers", rows * number_columns));
  const auto& codes =
      record.Get<std::int32_t>("codes", rows * (schema.fields.size() - number_columns));
  const auto& levels = record.Get<std::string>("levels");

  const double* next_number = numbers->data();
  auto next_code = codes.begin();
  const auto load = [&](const Schema::Field& field) {
    if (field.type == ColumnType::kNumber) {
      const std::shared_ptr<const double> first(numbers, next_number);
      next_number += rows;
      return Column::View(field.name, first, rows, 1);
    }
    ColumnBuilder builder(field.name, field.type);
    for (std::size_t row = 0; row < rows; ++row) {
      const std::int32_t code = *next_code++;
      RequireStored(code >= Column::kMissing && code < std::ssize(levels), "codes");
      code == Column::kMissing ? builder.AddMissing() : builder.AddLevel(levels[code]);
    }
    return builder.Finish();
  };
  return Table(Map(schema.fields, load), "a fingerprint", schema.named);
}

}  // namespace poolwise
