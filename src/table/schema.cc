#include "table/schema.h"

#include <unordered_map>

#include "base/fail.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/column_finder.h"
#include "table/conversion.h"
#include "table/limits.h"
#include "table/vectors.h"

namespace poolwise {
namespace {

bool SameColumn(const Schema::Field& a, const Schema::Field& b) {
  return a.name == b.name && a.type == b.type;
}

[[noreturn]] void FailOnRepeatedName(std::string_view source, std::size_t first, std::size_t second,
                                     const std::string& name) {
  Fail<DataError>("{}: columns {} and {} are both named {}. Rename one.", source, first + 1,
                  second + 1, Quoted(name));
}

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

// pandas labels columns 0, 1, 2 and so on, and those labels stay with columns that are moved.
std::optional<Indices> LocateByNumber(const Schema& schema, std::span<const std::string> names) {
  if (names.empty() || !IsPlainInteger(names.front()) || names.size() != schema.source_width ||
      schema.target_position)
    return std::nullopt;
  const Dictionary known({names.begin(), names.end()});
  Indices positions;
  for (const Schema::Field& field : schema.fields) {
    const std::int32_t position =
        known.Find(schema.named ? field.name : std::to_string(field.position));
    if (position == Column::kMissing || known.levels().size() < names.size()) return std::nullopt;
    positions.push_back(position);
  }
  return positions;
}

Record SaveFormat(const CellFormat& format, std::size_t field) {
  Record record;
  record.PutCount("field", field)
      .PutCount("thousands", format.thousands)
      .PutOne("unit", format.unit)
      .PutCount("date_order", format.date_order)
      .PutCount("dimension", format.dimension)
      .PutCount("first_index", format.first_index)
      .PutCount("merge_spellings", format.merge_spellings)
      .PutCount("drop_leading_zeros", format.drop_leading_zeros)
      .PutCount("na_is_missing", format.na_is_missing)
      .PutOne("reason", format.reason);
  return record;
}

CellFormat LoadFormat(const Record& record) {
  return {.thousands = record.GetCount("thousands", '.'),
          .unit = record.GetOne<std::string>("unit"),
          .date_order = record.GetEnum<DateOrder>("date_order"),
          .dimension = record.GetCount("dimension", limits::kDimension),
          .first_index = record.GetFlag("first_index") ? 1U : 0U,
          .merge_spellings = record.GetFlag("merge_spellings"),
          .drop_leading_zeros = record.GetFlag("drop_leading_zeros"),
          .na_is_missing = record.GetFlag("na_is_missing"),
          .reason = record.GetOne<std::string>("reason")};
}

}  // namespace

Schema::Field FieldOf(const Column& column, std::size_t position) {
  Schema::Field field{column.name(), column.type(), position, column.format()};
  for (std::size_t row = 0; column.type() == ColumnType::kVector && row < column.size(); ++row) {
    if (column.missing(row)) continue;
    field.format.dimension = VectorView(column.levels()[column.code(row)]).dimension();
    break;
  }
  return field;
}

Schema SchemaOf(const Table& table) {
  Schema schema;
  for (const Column& column : table.columns()) {
    schema.fields.push_back(FieldOf(column, schema.fields.size()));
  }
  schema.named = table.named();
  schema.source_width = schema.fields.size();
  return schema;
}

bool SameColumns(const Schema& a, const Schema& b) {
  return std::ranges::equal(a.fields, b.fields, SameColumn);
}

bool Extends(const Schema& wider, const Schema& schema) {
  const std::span fields = wider.fields;
  const std::size_t shared = schema.fields.size();
  return fields.size() > shared &&
         std::ranges::equal(fields.first(shared), schema.fields, SameColumn) &&
         std::ranges::all_of(fields.subspan(shared),
                             [](const auto& field) { return field.type == ColumnType::kNumber; });
}

void Absorb(Schema& schema, const Schema& other) {
  std::ranges::copy(other.missing, std::back_inserter(schema.missing));
  SortUnique(schema.missing);
  const ColumnFinder finder(Map(other.fields, [](const auto& field) { return field.name; }));
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    auto& [name, type, position, format] = schema.fields[i];
    const bool aligned = i < other.fields.size() && other.fields[i].name == name;
    const std::optional<std::size_t> same = aligned ? i : finder.Find(name);
    if (!same) continue;
    const CellFormat& theirs = other.fields[*same].format;
    if (format.date_order == DateOrder::kUnknown) format.date_order = theirs.date_order;
    if (format.unit.empty() && theirs.unit != "%") format.unit = theirs.unit;
    if (!format.unit.empty() && !theirs.unit.empty() && !SameUnit(format.unit, theirs.unit)) {
      Fail<DataError>("column {} is in {} in the pool, and in {} in what would join it.",
                      Quoted(name), Quoted(format.unit), Quoted(theirs.unit));
    }
  }
}

void RequireDistinctNames(std::span<const std::string> names, std::string_view source) {
  Dictionary seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (const auto first = static_cast<std::size_t>(seen.Add(names[i])); first != i)
      FailOnRepeatedName(source, first, i, names[i]);
  }
}

Indices Locate(const Schema& schema, std::span<const std::string> names, bool named,
               std::string_view source) {
  // A LIBSVM file has its label before the columns of a matrix.
  if (!schema.named && !schema.target_position && names.size() == schema.source_width + 1 &&
      names[0] == "label")
    return Map(schema.fields, [](const Schema::Field& field) { return field.position + 1; });
  if (!named || !schema.named) {
    const std::optional<Indices> numbered = LocateByNumber(schema, names);
    return numbered ? *numbered : LocateByPosition(schema, names.size(), source);
  }
  const auto in_order = [](const Schema::Field& field, const std::string& name) {
    return field.name == name;
  };
  if (std::ranges::equal(schema.fields, names, in_order)) return Iota(names.size());

  const Dictionary wanted(Map(schema.fields, [](const auto& field) { return field.name; }));
  std::unordered_map<std::string_view, std::size_t> exact;
  std::unordered_map<std::string, Indices> loose;  // the columns that no field names exactly
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (wanted.Find(names[i]) == Column::kMissing) {
      loose[Lowercase(Trim(names[i]))].push_back(i);
    } else if (const auto [first, added] = exact.emplace(names[i], i); !added) {
      FailOnRepeatedName(source, first->second, i, names[i]);
    }
  }
  Indices positions;
  std::vector<std::string> absent;
  for (const Schema::Field& field : schema.fields) {
    if (const auto found = exact.find(field.name); found != exact.end()) {
      positions.push_back(found->second);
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

Table InShapeOf(const Schema& schema, const Table& table) {
  const auto is_vector = [](const auto& one) { return one.type == ColumnType::kVector; };
  const std::vector<Column>& columns = table.columns();
  if (columns.size() == 1 && columns.front().type() == ColumnType::kVector &&
      std::ranges::none_of(schema.fields, is_vector))
    return SpreadVectors(table);
  if (columns.size() > 1 && schema.fields.size() == 1 && is_vector(schema.fields.front()) &&
      (!table.named() || !schema.named) &&
      Contains(std::array{columns.size(), std::size_t{0}}, schema.fields.front().format.dimension))
    return GatherVectors(table);
  return table;
}

Table Conform(const Schema& schema, const Table& given) {
  const auto fits = [](const Schema::Field& field, const Column& column) {
    return field.name == column.name() && NeedsNoReading(column, field.type, field.format);
  };
  if (given.named() == schema.named && schema.missing.empty() &&
      std::ranges::equal(schema.fields, given.columns(), fits))
    return given.WithVerbatim({});
  const Table table = InShapeOf(schema, given);
  const Indices positions = Locate(schema, table.names(), table.named(), table.source());
  const Origin origin{.missing = schema.missing};
  std::vector<Column> columns;
  columns.reserve(positions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    const Schema::Field& field = schema.fields[i];
    Column column = Convert(table.columns()[positions[i]], field.type, field.format, origin);
    columns.push_back(column.name() == field.name ? std::move(column) : column.Renamed(field.name));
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
  if (!schema.missing.empty()) record.Put("missing", schema.missing);
  // Most columns have nothing in their format but a decimal mark.
  record.Put("decimals", Map(schema.fields, [](const auto& field) -> std::uint8_t {
               return field.format.decimal;
             }));
  std::vector<Record> formats;
  for (std::size_t i = 0; i < schema.fields.size(); ++i) {
    const CellFormat& format = schema.fields[i].format;
    if (format != CellFormat{.decimal = format.decimal}) formats.push_back(SaveFormat(format, i));
  }
  if (!formats.empty()) record.Put("formats", std::move(formats));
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
  if (record.Has("missing")) schema.missing = record.Get<std::string>("missing");
  if (record.Has("formats")) {
    for (const Record& format : record.Get<Record>("formats"))
      schema.fields[format.GetCount("field", types.size() - 1)].format = LoadFormat(format);
  }
  // The first release took any point for a decimal one.
  const auto decimals = record.Has("decimals") ? record.Get<std::uint8_t>("decimals", types.size())
                                               : std::vector<std::uint8_t>(types.size(), '.');
  for (std::size_t i = 0; i < types.size(); ++i)
    schema.fields[i].format.decimal = static_cast<char>(decimals[i]);
  return schema;
}

Record SaveCells(const Table& table) {
  const auto number_columns = std::ranges::count_if(table.columns(), &Column::holds_numbers);
  std::vector<double> numbers(number_columns * table.rows());
  auto next = numbers.begin();
  std::vector<std::int32_t> codes;
  Dictionary levels;
  for (const Column& column : table.columns()) {
    if (column.holds_numbers()) {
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
      schema.fields, [](const auto& field) { return HoldsNumbers(field.type); }));
  const auto numbers = std::make_shared<std::vector<double>>(record.Get<double>("numbers"));
  RequireStored(numbers->size() == rows * number_columns ||
                    (numbers->size() < rows * number_columns && rows <= numbers->size() &&
                     numbers->size() % rows == 0),
                "numbers");
  numbers->resize(rows * number_columns);
  const auto& codes =
      record.Get<std::int32_t>("codes", rows * (schema.fields.size() - number_columns));
  const auto& levels = record.Get<std::string>("levels");

  const double* next_number = numbers->data();
  auto next_code = codes.begin();
  const auto load = [&](const Schema::Field& field) {
    if (HoldsNumbers(field.type)) {
      const std::shared_ptr<const double> first(numbers, next_number);
      next_number += rows;
      const Column column = Column::View(field.name, first, rows, 1);
      return field.type == ColumnType::kNumber ? column : column.Retyped(field.type);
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
