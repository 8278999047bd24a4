#include "table/suspects.h"

#include <cmath>
#include <limits>

#include "base/fail.h"
#include "base/key_index.h"
#include "poolwise/read.h"
#include "table/builder.h"

namespace poolwise {
namespace {

// With fewer rows, the signs below are too easily chance.
constexpr std::size_t kMinRows = 20;
// A fill value that this many rows do not show is too rare to matter.
constexpr std::size_t kSampleRows = 2000;

struct Range {
  void Add(double value) {
    min = std::min(min, value);  // NaN loses both comparisons.
    max = std::max(max, value);
  }
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
};

bool IsAllNines(double value) {
  const double digits = std::log10(std::abs(value) + 1);
  return digits >= 2 && digits == std::round(digits);
}

// Returns whether a column is the targets of a regression, in the same unit or another.
bool IsLineOf(const Column& column, const Column& targets) {
  constexpr double kMinSquaredCorrelation = 1 - 1e-6;
  if (!column.holds_numbers() || column.size() != targets.size()) return false;
  std::array<std::vector<double>, 2> sides;
  for (std::size_t row = 0; row < column.size(); row += DivideUp(column.size(), kSampleRows)) {
    if (targets.missing(row)) continue;
    sides[0].push_back(column.number(row));
    sides[1].push_back(targets.number(row));
  }
  for (std::vector<double>& side : sides) {
    const double mean = Sum(side) / static_cast<double>(side.size());
    for (double& value : side) value -= mean;
  }
  const auto& [x, y] = sides;
  return x.size() >= kMinRows &&
         Dot(x, y) / Dot(x, x) * Dot(x, y) / Dot(y, y) > kMinSquaredCorrelation;
}

}  // namespace

std::vector<double> FillValues(const Column& column) {
  // The gap is in ranges of the other values. A number such as -999 is suspect at a smaller one.
  constexpr double kMinGap = 20;
  constexpr double kMinGapOfNines = 3;
  // Rarer extremes are cut off by the winsorising of scales.
  constexpr std::size_t kMaxRowsPerFill = 200;
  constexpr std::size_t kMinDistinct = 5;
  if (column.type() != ColumnType::kNumber || column.size() < kMinRows) return {};
  const std::size_t step = DivideUp(column.size(), kSampleRows);
  const auto for_each = [&](auto visit) {
    for (std::size_t row = 0; row < column.size(); row += step) visit(column.number(row));
  };
  Range all;
  for_each([&](double value) { all.Add(value); });
  Range inner;
  for_each([&](double value) {
    if (value > all.min && value < all.max) inner.Add(value);
  });
  if (!(inner.min < inner.max)) return {};
  std::vector<double> fills;
  for (const double extreme : {all.min, all.max}) {
    const double gap = std::max(inner.min - extreme, extreme - inner.max);
    if (gap <= (IsAllNines(extreme) ? kMinGapOfNines : kMinGap) * (inner.max - inner.min)) continue;
    std::size_t rows = 0;
    std::vector<double> others;
    for_each([&](double value) {
      if (value == extreme) ++rows;
      if (value != extreme && !std::isnan(value)) others.push_back(value);
    });
    SortUnique(others);
    if (rows > 1 && kMaxRowsPerFill * rows * step >= column.size() && others.size() >= kMinDistinct)
      fills.push_back(extreme);
  }
  return fills;
}

Table WithoutFillValues(const Table& table) {
  const auto clean = [](const Column& column) {
    return WithoutNumbers(column, FillValues(column));
  };
  return Table(Map(table.columns(), clean), table.source(), table.named());
}

bool CopiesTarget(const Column& column, const Factor& labels) {
  if (column.type() == ColumnType::kVector) return false;
  KeyIndex values;
  Indices label_of_value;
  std::size_t rows = 0;
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (labels.codes[row] == Factor::kMissing) continue;
    if (column.missing(row)) return false;
    const std::size_t value =
        values.Add(column.holds_numbers() ? KeyOfNumber(column.number(row)) : column.code(row));
    if (value == label_of_value.size()) label_of_value.push_back(labels.codes[row]);
    if (label_of_value[value] != labels.codes[row] || value >= labels.values.size()) return false;
    ++rows;
  }
  return rows >= kMinRows && values.size() > 1;
}

void WarnOfSuspectColumns(const Dataset& data, const Context& context) {
  constexpr std::size_t kMaxNotices = 5;
  std::size_t notices = 0;
  const bool regress = data.labels && data.task() == Task::kRegress;
  const std::optional<Factor> labels =
      data.labels && !regress && data.labels->size() == data.features.rows()
          ? std::optional(Factor(*data.labels))
          : std::nullopt;
  const auto warn_of_fills = [&](const Column& column) {
    for (const double value : notices < kMaxNotices ? FillValues(column) : std::vector<double>()) {
      ++notices;
      context.Notice(fmt::format(
          "column {} often holds {}, far from its other values; if that marks a missing cell, say "
          "so with {}",
          Quoted(column.name()), value, Mention(&ReadOptions::missing, fmt::format("{}", value))));
    }
  };
  if (regress) warn_of_fills(*data.labels);
  for (const Column& column : data.features.columns()) {
    if (regress ? IsLineOf(column, *data.labels) : labels && CopiesTarget(column, *labels)) {
      context.Notice(
          fmt::format("column {} gives the label away, since {}; leave it out "
                      "with {} unless new rows will really have it",
                      Quoted(column.name()),
                      regress ? "it follows the target exactly" : "each class has one value of it",
                      Spelled("--ignore", "Classifier(ignore=...)", "`Roles::ignore`")));
    }
    warn_of_fills(column);
  }
}

}  // namespace poolwise
