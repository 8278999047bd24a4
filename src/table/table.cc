#include "poolwise/table.h"

#include <cmath>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/builder.h"
#include "table/calendar.h"
#include "table/column_finder.h"
#include "table/conversion.h"
#include "table/limits.h"

namespace poolwise {
namespace {

template <typename T>
std::shared_ptr<const T> Share(std::vector<T> values) {
  const auto owner = std::make_shared<const std::vector<T>>(std::move(values));
  return {owner, owner->data()};
}

}  // namespace

Column::Column(std::string name, std::shared_ptr<const void> first, std::size_t size,
               std::ptrdiff_t stride)
    : name_(std::move(name)), first_(std::move(first)), size_(size), stride_(stride) {}

Column Column::Numbers(std::string name, std::vector<double> values) {
  const std::size_t size = values.size();
  return View(std::move(name), Share(std::move(values)), size, 1);
}

Column Column::View(std::string name, std::shared_ptr<const double> first, std::size_t rows,
                    std::ptrdiff_t stride) {
  return {std::move(name), std::move(first), rows, stride};
}

Column Column::View(std::string name, std::shared_ptr<const float> first, std::size_t rows,
                    std::ptrdiff_t stride) {
  Column column(std::move(name), std::move(first), rows, stride);
  column.narrow_ = true;
  return column;
}

Column Column::Categories(std::string name, std::vector<std::int32_t> codes,
                          std::vector<std::string> levels) {
  for (const std::int32_t code : codes) {
    if (code < kMissing || code >= std::ssize(levels)) {
      Fail<DataError>("column {} has the code {} but {}", Quoted(name), code,
                      Counted(levels.size(), "level"));
    }
  }
  const std::size_t size = codes.size();
  Column column(std::move(name), Share(std::move(codes)), size, 1);
  column.levels_ = std::make_shared<const std::vector<std::string>>(std::move(levels));
  column.type_ = ColumnType::kCategory;
  return column;
}

Column Column::Categories(std::string name, std::span<const std::string> cells) {
  return Categories(std::move(name), std::vector<std::string_view>(cells.begin(), cells.end()));
}

Column Column::Categories(std::string name, std::span<const std::string_view> cells) {
  ColumnBuilder builder(std::move(name), ColumnType::kCategory);
  for (const std::string_view cell : cells)
    cell.empty() ? builder.AddMissing() : builder.AddLevel(cell);
  return builder.Finish();
}

bool Column::has_value() const {
  for (std::size_t row = 0; row < size_; ++row) {
    if (!missing(row)) return true;
  }
  return false;
}

std::span<const double> Column::contiguous_numbers() const {
  if (levels_ || narrow_ || stride_ != 1) return {};
  return {static_cast<const double*>(first_.get()) + begin_, size_};
}

std::string Column::text(std::size_t row) const {
  if (missing(row)) return "";
  if (levels_) return levels()[code(row)];
  if (type_ == ColumnType::kDate) return FormatDate(number(row));
  if (type_ == ColumnType::kTime) return FormatTime(number(row));
  // The shortest form of a whole number this large would have an exponent.
  const bool large = std::abs(number(row)) >= 1e16 && std::abs(number(row)) < 1e20;
  return large ? fmt::format("{:.0f}", number(row)) : fmt::format("{}", number(row));
}

const CellFormat& Column::format() const {
  static const CellFormat unknown;
  return format_ ? *format_ : unknown;
}

Column Column::Retyped(ColumnType type) const {
  if (HoldsNumbers(type) != holds_numbers())
    Fail<DataError>("column {} cannot be held as a {}.", Quoted(name_), NameOf(type));
  Column column = *this;
  column.type_ = type;
  return column;
}

Column Column::WithFormat(CellFormat format) const {
  Column column = *this;
  column.format_ = std::make_shared<const CellFormat>(std::move(format));
  return column;
}

Column Column::Renamed(std::string name) const {
  Column column = *this;
  column.name_ = std::move(name);
  return column;
}

Column Column::Slice(std::size_t begin, std::size_t end) const {
  Column column = *this;
  column.begin_ += static_cast<std::ptrdiff_t>(begin);
  column.size_ = end - begin;
  return column;
}

Column Column::Take(std::span<const std::size_t> rows) const {
  Column column = *this;
  if (levels_) {
    column.first_ = Share(Map(rows, [&](std::size_t row) { return code(row); }));
  } else {
    column.first_ = Share(Map(rows, [&](std::size_t row) { return number(row); }));
  }
  column.size_ = rows.size();
  column.stride_ = 1;
  column.begin_ = 0;
  column.narrow_ = false;
  return column;
}

Column Column::As(ColumnType type) const {
  return type == type_ ? *this : Convert(*this, type, format());
}

Table::Table(std::vector<Column> columns, std::string source, bool named)
    : columns_(std::make_shared<std::vector<Column>>(std::move(columns))),
      source_(std::move(source)),
      named_(named) {
  if (columns_->size() > limits::kColumns) {
    Fail<DataError>("{} has {} columns; the limit is {}.", source_, columns_->size(),
                    limits::kColumns);
  }
  for (const Column& column : *columns_) {
    if (column.size() != rows()) {
      Fail<DataError>("{}: column {} has {}, but the first column has {}.", source_,
                      Quoted(column.name()), Counted(column.size(), "row"), rows());
    }
  }
}

void RequireRoom(std::size_t rows, std::size_t columns, std::string_view source) {
  if (columns == 0 || rows <= limits::kCells / columns) return;
  Fail<DataError>(
      "{} has over {} cells, the limit for a table in memory. Use fewer rows or columns.", source,
      limits::kCells);
}

Table Table::FromRows(std::span<const double> cells, std::size_t columns) {
  if (columns == 0 || cells.size() % columns != 0) {
    Fail<DataError>("{} cells do not fill rows of {} columns.", cells.size(), columns);
  }
  const auto first = Share(std::vector(cells.begin(), cells.end()));
  const auto view = [&](std::size_t i) {
    return Column::View(PositionName(i), std::shared_ptr<const double>(first, first.get() + i),
                        cells.size() / columns, static_cast<std::ptrdiff_t>(columns));
  };
  return Table(Map(Iota(columns), view), "the matrix", false);
}

std::string Table::PositionName(std::size_t position) { return "c" + std::to_string(position + 1); }

std::vector<std::string> Table::names() const {
  return Map(*columns_, [](const Column& column) { return column.name(); });
}

const Column& Table::at(std::string_view name) const {
  return (*columns_)[ColumnFinder(names(), source_).Position(name)];
}

Table Table::WithVerbatim(std::vector<Column> columns) const {
  Table table = *this;
  table.verbatim_ = std::move(columns);
  return table;
}

Table Table::Slice(std::size_t begin, std::size_t end) const {
  const auto slice = [&](const Column& column) { return column.Slice(begin, end); };
  return Table(Map(*columns_, slice), source_, named_).WithVerbatim(Map(verbatim_, slice));
}

Table Table::Take(std::span<const std::size_t> rows) const {
  const auto take = [&](const Column& column) { return column.Take(rows); };
  return Table(Map(*columns_, take), source_, named_).WithVerbatim(Map(verbatim_, take));
}

}  // namespace poolwise
