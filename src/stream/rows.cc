#include "stream/rows.h"

#include <bit>
#include <cmath>

#include "base/random.h"
#include "table/schema.h"

namespace poolwise {

RawRow RowCodec::Read(const Table& table, std::size_t row, std::string label) {
  RawRow raw{.label = std::move(label)};
  raw.cells = Map(table.columns(), [&](const Column& column) -> double {
    if (column.holds_numbers()) return column.number(row);
    if (column.missing(row)) return std::nan("");
    const std::string& level = column.levels()[column.code(row)];
    if (column.type() == ColumnType::kCategory) return levels_.Add(level);
    raw.levels.push_back(level);
    return static_cast<double>(raw.levels.size() - 1);
  });
  return raw;
}

const std::string& RowCodec::LevelOf(const RawRow& row, std::size_t field) const {
  const bool shared = schema_.fields[field].type == ColumnType::kCategory;
  return (shared ? levels_.levels() : row.levels)[static_cast<std::size_t>(row.cells[field])];
}

std::uint64_t RowCodec::Hash(const RawRow& row) const {
  std::uint64_t hash = 0;
  for (std::size_t k = 0; k < row.cells.size(); ++k) {
    const double cell = row.cells[k];
    std::uint64_t bits = std::isnan(cell) ? 0 : std::bit_cast<std::uint64_t>(cell);
    if (!std::isnan(cell) && !HoldsNumbers(schema_.fields[k].type))
      bits = poolwise::Hash(LevelOf(row, k));
    hash = Random(hash ^ bits).Bits();
  }
  return hash;
}

Table RowCodec::Features(const RawRows& rows) const {
  const auto build = [&](std::size_t k) {
    ColumnBuilder builder(schema_.fields[k].name, schema_.fields[k].type);
    builder.Reserve(rows.size());
    for (const RawRow& row : rows) {
      if (k >= row.cells.size() || std::isnan(row.cells[k])) {
        builder.AddMissing();
      } else if (builder.holds_numbers()) {
        builder.AddNumber(row.cells[k]);
      } else {
        builder.AddLevel(LevelOf(row, k));
      }
    }
    return builder.Finish();
  };
  return Table(Map(Iota(schema_.fields.size()), build), "the stream", schema_.named);
}

Dataset RowCodec::Labelled(const RawRows& rows) const {
  Dataset data(Features(rows),
               Column::Categories("label", Map(rows, [](const RawRow& row) { return row.label; })));
  data.schema = schema_;
  return data;
}

Record RowCodec::Save(const RawRows& rows) const {
  Record record = SaveCells(Features(rows));
  record.Put("labels", Map(rows, [](const RawRow& row) { return row.label; }))
      .Put("due", Map(rows, [](const RawRow& row) { return static_cast<double>(row.due); }));
  return record;
}

RawRows RowCodec::Load(const Record& record) {
  const Table table = LoadCells(record, schema_);
  const auto& labels = record.Get<std::string>("labels", table.rows());
  const auto& due = record.Get<double>("due", table.rows());
  RawRows rows;
  for (std::size_t i = 0; i < table.rows(); ++i)
    rows.emplace_back(Read(table, i, labels[i])).due = static_cast<std::size_t>(due[i]);
  return rows;
}

}  // namespace poolwise
