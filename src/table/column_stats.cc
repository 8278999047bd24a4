#include "table/column_stats.h"

#include <cmath>

#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {

[[noreturn]] void FailOnInfinity(const Table& table, const Column& column, std::size_t row) {
  Fail<DataError>("{}, row {}, column {}: found an infinity. Fix the cell, or make it missing.",
                  table.source(), row + 1, Quoted(column.name()));
}

std::string_view CanonicalLevel(std::string_view level) {
  if (level == "True" || level == "TRUE") return "true";
  return level == "False" || level == "FALSE" ? "false" : level;
}

Indices LevelRows(const Column& column) {
  Indices counts(column.levels().size());
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (!column.missing(row)) ++counts[column.code(row)];
  }
  return counts;
}

Indices UsedCodes(const Column& column) {
  const Indices rows = LevelRows(column);
  return Where(rows.size(), [&](std::size_t code) { return rows[code] > 0; });
}

std::size_t CountMissing(const Column& column) {
  std::size_t count = 0;
  for (std::size_t row = 0; row < column.size(); ++row) count += column.missing(row) ? 1 : 0;
  return count;
}

void ColumnStats::Add(const Column& column) {
  is_date = column.type() == ColumnType::kDate;
  rows += column.size();
  if (column.holds_numbers()) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      const double value = column.number(row);
      min = std::min(min, value);  // NaN loses both comparisons
      max = std::max(max, value);
      missing += std::isnan(value) ? 1 : 0;
    }
    return;
  }
  missing += CountMissing(column);
  if (column.type() != ColumnType::kCategory) return;
  const Indices counts = LevelRows(column);
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0) level_rows[std::string(CanonicalLevel(column.levels()[i]))] += counts[i];
  }
}

void ColumnStats::Merge(const ColumnStats& other) {
  min = std::min(min, other.min);
  max = std::max(max, other.max);
  rows += other.rows;
  missing += other.missing;
  for (const auto& [level, count] : other.level_rows) level_rows[level] += count;
}

TableStats StatsOf(const Table& table) {
  TableStats stats(table.columns().size());
  for (std::size_t i = 0; i < stats.size(); ++i) {
    const Column& column = table.columns()[i];
    stats[i].Add(column);
    if (stats[i].min > stats[i].max || std::isfinite(stats[i].min / 2 - stats[i].max / 2)) {
      continue;
    }
    const auto infinite = [&](std::size_t row) { return std::isinf(column.number(row)); };
    FailOnInfinity(table, column, Where(column.size(), infinite).front());
  }
  return stats;
}

Record SaveStats(const TableStats& stats) {
  std::vector<double> figures;
  std::vector<std::string> levels;
  std::vector<double> level_rows;
  for (const ColumnStats& column : stats) {
    figures.insert(figures.end(), {column.min, column.max, static_cast<double>(column.rows),
                                   static_cast<double>(column.missing)});
    for (const auto& [level, rows] : column.level_rows) {
      levels.push_back(level);
      level_rows.push_back(static_cast<double>(rows));
    }
  }
  Record record;
  record.Put("figures", std::move(figures))
      .PutIndices("level_counts",
                  Map(stats, [](const auto& column) { return column.level_rows.size(); }))
      .Put("levels", std::move(levels))
      .Put("level_rows", std::move(level_rows));
  return record;
}

TableStats LoadStats(const Record& record, std::size_t columns) {
  const Matrix<double> figures = record.GetMatrix<double>("figures", columns, 4);
  const auto& levels = record.Get<std::string>("levels");
  const auto& level_rows = record.Get<double>("level_rows", levels.size());
  const Indices counts = record.GetIndices("level_counts", levels.size() + 1);
  RequireStored(counts.size() == columns && Sum(counts) == static_cast<double>(levels.size()),
                "survey");
  const auto whole = [](double count) {
    RequireStored(count >= 0 && count < 1e15, "survey");
    return static_cast<std::size_t>(count);
  };
  TableStats stats;
  for (std::size_t i = 0, next = 0; i < columns; ++i) {
    stats.push_back({figures[i][0], figures[i][1], {}, whole(figures[i][2]), whole(figures[i][3])});
    for (std::size_t k = 0; k < counts[i]; ++k, ++next)
      stats[i].level_rows[levels[next]] = whole(level_rows[next]);
  }
  return stats;
}

}  // namespace poolwise
