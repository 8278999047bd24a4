#include "features/sketch.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "base/record.h"
#include "table/vectors.h"

namespace poolwise {
namespace {

double SignOf(std::uint64_t hash) { return hash >> 63U == 0 ? 1 : -1; }

}  // namespace

std::size_t Sketcher::WidthFor(const Column& column) {
  return column.type() == ColumnType::kText ? kMaxWidth : std::min(DimensionOf(column), kMaxWidth);
}

void Sketcher::Sketch(const Column& column, std::size_t row, std::span<double> out) {
  std::ranges::fill(out, 0);
  const std::string& level = column.levels()[column.code(row)];
  if (column.type() == ColumnType::kText) {
    const auto words = splitter_.Split(level);
    for (const std::string_view word : words) {
      const std::uint64_t hash = Hash(word);
      out[hash % out.size()] += SignOf(hash) / std::sqrt(static_cast<double>(words.size()));
    }
    return;
  }
  const VectorView vector(level);
  for (std::size_t i = 0; i < vector.size(); ++i) {
    const auto [index, value] = vector[i];
    if (!std::isnan(value)) out[index % out.size()] += SignOf(Random(index).Bits()) * value;
  }
}

}  // namespace poolwise
