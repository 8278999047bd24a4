#include "table/vectors.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <memory>

#include "base/fail.h"
#include "base/key_index.h"
#include "base/sequence.h"
#include "table/amounts.h"
#include "table/builder.h"
#include "table/cells.h"
#include "table/limits.h"

namespace poolwise {
namespace {

// Takes the next word of a list that blanks or commas divide.
std::string_view TakeWord(std::string_view& text) {
  const auto divides = [](char letter) { return letter <= ' ' || letter == ','; };
  const auto* first = std::ranges::find_if_not(text, divides);
  const auto* last = std::find_if(first, text.end(), divides);
  text = {last, text.end()};
  return {first, last};
}

std::optional<double> ParseElement(std::string_view word) {
  const std::optional<double> value = ParseNumber(word);
  return value || !IsMissingNumber(word) ? value : std::nan("");
}

}  // namespace

void VectorWriter::Add(std::size_t index, double value) {
  if (std::abs(value) > std::numeric_limits<float>::max())
    Fail<DataError>("a vector holds {}, which is too large. Fix the cell.", value);
  if (index >= limits::kDimension)
    Fail<DataError>("a vector is longer than the limit of {}.", limits::kDimension);
  if (value != 0)
    entries_.push_back({static_cast<std::uint32_t>(index), static_cast<float>(value)});
}

std::string_view VectorWriter::Finish(std::size_t dimension) {
  if (!std::ranges::is_sorted(entries_, {}, &VectorEntry::index))
    std::ranges::stable_sort(entries_, {}, &VectorEntry::index);
  const auto header = static_cast<std::uint32_t>(dimension);
  level_.assign(reinterpret_cast<const char*>(&header), sizeof header);
  for (const VectorEntry& entry : entries_)
    level_.append(reinterpret_cast<const char*>(&entry), sizeof entry);
  entries_.clear();
  return level_;
}

Column Column::Vectors(std::string name, std::span<const double> values, std::size_t dimension) {
  if (dimension == 0 || values.size() % dimension != 0)
    Fail<DataError>("{} cells do not fill vectors of length {}.", values.size(), dimension);
  ColumnBuilder builder(std::move(name), ColumnType::kVector);
  VectorWriter writer;
  for (; !values.empty(); values = values.subspan(dimension)) {
    if (std::ranges::all_of(values.first(dimension), [](double x) { return std::isnan(x); })) {
      builder.AddMissing();
      continue;
    }
    for (std::size_t k = 0; k < dimension; ++k) writer.Add(k, values[k]);
    builder.AddLevel(writer.Finish(dimension));
  }
  return builder.Finish();
}

Column Column::Vectors(std::string name, const SparseRows& rows) {
  const auto inside = [&](std::int32_t index) {
    return std::cmp_less(index, rows.columns) && index >= 0;
  };
  if (rows.columns > limits::kDimension)
    Fail<DataError>("the matrix has {} columns; the limit is {}.", rows.columns,
                    limits::kDimension);
  if (rows.starts.empty() || rows.starts.front() < 0 || !std::ranges::is_sorted(rows.starts) ||
      rows.starts.back() > std::ssize(rows.indices) || rows.values.size() != rows.indices.size() ||
      !std::ranges::all_of(rows.indices, inside))
    Fail<DataError>("the sparse matrix has entries outside its shape.");
  ColumnBuilder builder(std::move(name), ColumnType::kVector);
  VectorWriter writer;
  for (std::size_t row = 0; row + 1 < rows.starts.size(); ++row) {
    for (std::int64_t k = rows.starts[row]; k < rows.starts[row + 1]; ++k)
      writer.Add(rows.indices[k], rows.values[k]);
    builder.AddLevel(writer.Finish(rows.columns));
  }
  return builder.Finish();
}

std::optional<std::string_view> ParseVector(std::string_view cell, std::size_t first_index,
                                            VectorWriter& writer) {
  writer.Finish(0);
  cell = Trim(cell);
  const bool dense = cell.starts_with('[') && RemoveSuffix(cell, "]") && RemovePrefix(cell, "[");
  std::size_t count = 0;
  for (std::string_view word = TakeWord(cell); !word.empty(); word = TakeWord(cell), ++count) {
    std::size_t index = count + first_index;
    if (!dense) {
      const auto [stop, error] = std::from_chars(word.begin(), word.end(), index);
      word = {stop, word.end()};
      if (error != std::errc() || !RemovePrefix(word, ":")) return std::nullopt;
    }
    const std::optional<double> value = ParseElement(word);
    if (!value) return std::nullopt;
    if (index >= first_index) writer.Add(index - first_index, *value);
  }
  return writer.Finish(dense ? count : 0);
}

std::size_t DimensionOf(const Column& column) {
  std::size_t dimension = 0;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.missing(row)) continue;
    const VectorView vector(column.levels()[column.code(row)]);
    if (vector.dimension() > 0) return vector.dimension();
    if (vector.size() > 0)
      dimension = std::max<std::size_t>(dimension, vector[vector.size() - 1].index + 1);
  }
  return dimension;
}

bool FitsDense(std::size_t rows, std::size_t dimension, std::size_t entries) {
  constexpr std::size_t kCellsPerEntry = 8;
  constexpr std::size_t kFewColumns = 2000;
  constexpr std::size_t kFewCells = 32'000'000;
  const std::size_t cells = rows * dimension;
  return dimension < limits::kColumns &&
         (cells <= kCellsPerEntry * entries || (dimension <= kFewColumns && cells <= kFewCells));
}

std::vector<Column> VectorElements(const Column& column, std::span<const std::size_t> dimensions) {
  const std::size_t rows = column.size();
  RequireRoom(rows, dimensions.size(), "the sparse matrix");
  KeyIndex places;
  for (const std::size_t dimension : dimensions) places.Add(dimension);
  const auto cells = std::make_shared<std::vector<float>>(rows * dimensions.size());
  for (std::size_t row = 0; row < rows; ++row) {
    if (column.missing(row)) {
      for (std::size_t k = 0; k < dimensions.size(); ++k) (*cells)[k * rows + row] = NAN;
      continue;
    }
    const VectorView vector(column.levels()[column.code(row)]);
    for (std::size_t i = 0; i < vector.size(); ++i) {
      if (const std::uint32_t k = places.Find(vector[i].index); k != KeyIndex::kAbsent)
        (*cells)[k * rows + row] += vector[i].value;
    }
  }
  return Map(Iota(dimensions.size()), [&](std::size_t k) {
    return Column::View("", std::shared_ptr<const float>(cells, cells->data() + k * rows), rows, 1);
  });
}

Table SpreadVectors(const Table& table) {
  const std::size_t dimension = DimensionOf(table.columns().front());
  if (dimension > limits::kColumns)
    Fail<DataError>("{} has {} columns; the limit is {}.", table.source(), dimension,
                    limits::kColumns);
  std::vector<Column> columns = VectorElements(table.columns().front(), Iota(dimension));
  for (std::size_t k = 0; k < dimension; ++k)
    columns[k] = columns[k].Renamed(Table::PositionName(k));
  return Table(std::move(columns), table.source(), false);
}

Table GatherVectors(const Table& table) {
  const auto columns =
      Map(table.columns(), [](const Column& column) { return column.As(ColumnType::kNumber); });
  ColumnBuilder builder(Table::PositionName(0), ColumnType::kVector);
  VectorWriter writer;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (std::size_t k = 0; k < columns.size(); ++k) writer.Add(k, columns[k].number(row));
    builder.AddLevel(writer.Finish(columns.size()));
  }
  return Table({builder.Finish()}, table.source(), false);
}

}  // namespace poolwise
