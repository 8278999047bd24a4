#include "table/builder.h"

#include <sys/mman.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/limits.h"

namespace poolwise {
namespace {

// Adds `count` cells to fill. Faulting in small pages takes longer than parsing their numbers.
template <typename T>
T* Extend(std::vector<T>& cells, std::size_t count) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20U;
  if (cells.size() + count > cells.capacity()) {
    std::vector<T> larger;
    larger.reserve(std::max(3 * cells.size(), cells.size() + count));
    void* first = larger.data();
    std::size_t bytes = larger.capacity() * sizeof(T);
#ifdef MADV_HUGEPAGE
    if (std::align(kHugePage, kHugePage, first, bytes) != nullptr)
      madvise(first, bytes - bytes % kHugePage, MADV_HUGEPAGE);
#endif
    larger.assign(cells.begin(), cells.end());
    cells.swap(larger);
  }
  cells.resize(cells.size() + count);
  return cells.data() + cells.size() - count;
}

}  // namespace

Dictionary::Dictionary(const std::vector<std::string>& levels) {
  for (const std::string& level : levels) Add(level);
}

std::int32_t Dictionary::Add(std::string_view level) {
  if (const std::int32_t code = Find(level); code != Column::kMissing) return code;
  if (levels_.size() == limits::kLevels) {
    Fail<DataError>("a column has over {} distinct texts, such as {}. Leave it out{}.",
                    limits::kLevels, Quoted(level), Spelled(" with --ignore", "", ""));
  }
  const auto code = static_cast<std::int32_t>(levels_.size());
  levels_.emplace_back(level);
  const bool full = 4 * levels_.size() > slots_.size();
  if (full) slots_.assign(std::max<std::size_t>(2 * slots_.size(), 32), Column::kMissing);
  for (std::int32_t i = full ? 0 : code; i <= code; ++i) slots_[Slot(levels_[i])] = i;
  return code;
}

inline std::size_t Dictionary::Slot(std::string_view level) const {
  for (std::size_t slot = XXH3_64bits(level.data(), level.size());; ++slot) {
    slot &= slots_.size() - 1;
    if (slots_[slot] == Column::kMissing || levels_[slots_[slot]] == level) return slot;
  }
}

std::int32_t Dictionary::Find(std::string_view level) const {
  return slots_.empty() ? Column::kMissing : slots_[Slot(level)];
}

void ColumnBuilder::Reserve(std::size_t rows) {
  holds_numbers() ? numbers_.reserve(rows) : codes_.reserve(rows);
}

bool ColumnBuilder::AddKnownLevel(std::string_view level) {
  const std::int32_t code = dictionary_.Find(level);
  if (code != Column::kMissing) codes_.push_back(code);
  return code != Column::kMissing;
}

void ColumnBuilder::Truncate(std::size_t rows) {
  numbers_.resize(std::min(numbers_.size(), rows));
  codes_.resize(std::min(codes_.size(), rows));
}

void ColumnBuilder::AddMissing() {
  if (holds_numbers()) {
    numbers_.push_back(std::numeric_limits<double>::quiet_NaN());
  } else {
    codes_.push_back(Column::kMissing);
  }
}

void ColumnBuilder::ChangeType(ColumnType type) {
  const Column cells = Finish();
  const bool empty = !cells.has_value();
  if (!empty && type != ColumnType::kCategory)
    Fail<DataError>("column {} has another type in some of its rows.", Quoted(name_));
  *this = ColumnBuilder(name_, type);
  if (!empty) Append(cells.As(type));
  for (std::size_t row = 0; empty && row < cells.size(); ++row) AddMissing();
}

void ColumnBuilder::Append(const Column& column) {
  if (column.type() != type_) {
    if (!column.has_value() || (type_ == ColumnType::kCategory && !dictionary_.levels().empty())) {
      Append(column.As(type_));
      return;
    }
    ChangeType(column.type());
  }
  if (column.format() != CellFormat()) format_ = column.format();
  if (holds_numbers()) {
    double* numbers = Extend(numbers_, column.size());
    for (std::size_t row = 0; row < column.size(); ++row) numbers[row] = column.number(row);
    return;
  }
  std::int32_t* codes = Extend(codes_, column.size());
  if (column.levels().size() > column.size()) {
    for (std::size_t row = 0; row < column.size(); ++row) {
      codes[row] = column.missing(row) ? Column::kMissing
                                       : dictionary_.Add(column.levels()[column.code(row)]);
    }
    return;
  }
  std::vector<std::int32_t> own(column.levels().size(), Column::kMissing);
  for (std::size_t row = 0; row < column.size(); ++row) {
    const std::int32_t code = column.code(row);
    if (code != Column::kMissing && own[code] == Column::kMissing)
      own[code] = dictionary_.Add(column.levels()[code]);
    codes[row] = code == Column::kMissing ? code : own[code];
  }
}

Column ColumnBuilder::Finish() {
  Column column = holds_numbers() ? Column::Numbers(name_, std::move(numbers_))
                                  : Column::Categories(name_, std::move(codes_),
                                                       std::exchange(dictionary_, {}).Release());
  if (column.type() != type_) column = column.Retyped(type_);
  return format_ ? column.WithFormat(*format_) : column;
}

Column Compacted(const Column& column) {
  if (column.holds_numbers() || column.levels().size() <= column.size()) return column;
  ColumnBuilder builder(column.name(), column.type());
  builder.Append(column);
  return builder.Finish();
}

Column WithoutNumbers(const Column& column, std::span<const double> values) {
  if (values.empty()) return column;
  const Indices absent =
      Where(column.size(), [&](std::size_t row) { return Contains(values, column.number(row)); });
  if (absent.empty()) return column;
  auto numbers = Map(Iota(column.size()), [&](std::size_t row) { return column.number(row); });
  for (const std::size_t row : absent) numbers[row] = std::nan("");
  return Column::Numbers(column.name(), std::move(numbers))
      .Retyped(column.type())
      .WithFormat(column.format());
}

void TableBuilder::Admit(const Table& table) {
  if (columns_.empty()) {
    const auto start = [](const Column& column) {
      return ColumnBuilder(column.name(), column.type());
    };
    columns_ = Map(table.columns(), start);
    verbatim_ = Map(table.verbatim(), start);
    source_ = table.source();
    named_ = table.named();
  }
  RequireRoom(rows_ += table.rows(), columns_.size(), source_);
  for (std::size_t i = 0; i < verbatim_.size(); ++i) verbatim_[i].Append(table.verbatim()[i]);
}

void TableBuilder::Append(const Table& table) {
  Admit(table);
  for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].Append(table.columns()[i]);
}

void TableBuilder::Append(const Table& table, const Context& context) {
  Admit(table);
  context.ForBlocks(columns_.size(), DivideUp(10'000, table.rows() + 1),
                    [&](std::size_t begin, std::size_t end) {
                      for (std::size_t i = begin; i < end; ++i)
                        columns_[i].Append(table.columns()[i]);
                    });
}

Table TableBuilder::Finish() {
  std::vector<Column> columns;
  columns.reserve(columns_.size());
  for (ColumnBuilder& column : columns_) columns.push_back(column.Finish());
  std::vector<Column> verbatim;
  verbatim.reserve(verbatim_.size());
  for (ColumnBuilder& column : verbatim_) verbatim.push_back(column.Finish());
  return Table(std::move(columns), source_, named_).WithVerbatim(std::move(verbatim));
}

}  // namespace poolwise
