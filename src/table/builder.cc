#include "table/builder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/fail.h"
#include "table/limits.h"

namespace poolwise {

Dictionary::Dictionary(const std::vector<std::string>& levels) {
  for (const std::string& level : levels) Add(level);
}

std::int32_t Dictionary::Add(std::string_view level) {
  if (const std::int32_t code = Find(level); code != Column::kMissing) return code;
  if (levels_.size() == limits::kLevels) {
    Fail<DataError>("a column has over {} distinct texts, such as {}. Leave it out with --ignore.",
                    limits::kLevels, Quoted(level));
  }
  const auto code = static_cast<std::int32_t>(levels_.size());
  codes_.emplace(levels_.emplace_back(level), code);
  return code;
}

std::int32_t Dictionary::Find(std::string_view level) const {
  const auto found = codes_.find(level);
  return found == codes_.end() ? Column::kMissing : found->second;
}

void ColumnBuilder::Reserve(std::size_t rows) {
  type_ == ColumnType::kNumber ? numbers_.reserve(rows) : codes_.reserve(rows);
}

void ColumnBuilder::AddMissing() {
  if (type_ == ColumnType::kNumber) {
    numbers_.push_back(std::numeric_limits<double>::quiet_NaN());
  } else {
    codes_.push_back(Column::kMissing);
  }
}

void ColumnBuilder::Append(const Column& column) {
  if (column.type() != type_) {
    // A live reader calls a column numeric until its first value shows it to be text.
    if (!codes_.empty() || !std::ranges::all_of(numbers_, [](double x) { return std::isnan(x); })) {
      Fail<DataError>("column {} has numbers in some rows and text in others.", Quoted(name_));
    }
    type_ = column.type();
    codes_.assign(std::exchange(numbers_, {}).size(), Column::kMissing);
  }
  if (type_ == ColumnType::kNumber) {
    const std::size_t first = numbers_.size();
    numbers_.resize(first + column.size());
    for (std::size_t row = 0; row < column.size(); ++row)
      numbers_[first + row] = column.number(row);
    return;
  }
  for (std::size_t row = 0; row < column.size(); ++row) {
    column.missing(row) ? AddMissing() : AddLevel(column.levels()[column.code(row)]);
  }
}

Column ColumnBuilder::Finish() {
  if (type_ == ColumnType::kNumber) return Column::Numbers(name_, std::move(numbers_));
  return Column::Categories(name_, std::move(codes_), dictionary_.levels());
}

void TableBuilder::Append(const Table& table) {
  if (columns_.empty()) {
    for (const Column& column : table.columns())
      columns_.emplace_back(column.name(), column.type());
    source_ = table.source();
    named_ = table.named();
  }
  cells_ += table.rows() * columns_.size();
  if (cells_ > limits::kCells) {
    Fail<DataError>("{} has over {} cells, the limit for a table in memory. Use fewer rows.",
                    source_, limits::kCells);
  }
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].Append(table.columns()[i]);
}

Table TableBuilder::Finish() {
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) columns.push_back(column.Finish());
  return Table(std::move(columns), source_, named_);
}

}  // namespace poolwise
