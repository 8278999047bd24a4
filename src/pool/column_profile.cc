#include "pool/column_profile.h"

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/sequence.h"
#include "table/column_stats.h"

namespace poolwise {
namespace {

// A double's bits, read as a number, are its log to within 0.06, which is enough here.
double RoughLog(double value) {
  const auto bits = static_cast<double>(std::bit_cast<std::int64_t>(std::abs(value)));
  return (bits * 0x1p-52 - 1023) * std::numbers::ln2;
}

std::pair<double, double> MeanAndDeviation(const std::vector<double>& values) {
  const auto count = static_cast<double>(values.size());
  const double mean = Sum(values) / count;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return {mean, std::sqrt(squares / count)};
}

// This is the vote of Boyer and Moore (1991).
double MajorityOf(const std::vector<double>& values) {
  double leader = 0;
  std::size_t lead = 0;
  for (const double value : values) {
    if (lead == 0) leader = value;
    lead = value == leader ? lead + 1 : lead - 1;
  }
  return leader;
}

// Two cells are equal with at least the square of the commonest value's share.
float TopShareOf(const std::vector<double>& values) {
  std::size_t equal = 0;
  for (std::size_t i = 1; i < values.size(); ++i) equal += values[i] == values[i - 1] ? 1 : 0;
  return std::sqrt(static_cast<float>(equal + 1) / static_cast<float>(values.size()));
}

}  // namespace

float RepeatShare(const Column& column) {
  constexpr std::size_t kMaxRows = 1000;
  const std::size_t rows = std::min(column.size(), kMaxRows);
  std::size_t repeats = 0;
  for (std::size_t row = 1; row < rows; ++row) {
    const bool same = column.holds_numbers() ? column.number(row) == column.number(row - 1)
                                             : column.code(row) == column.code(row - 1);
    repeats += same && !column.missing(row) ? 1 : 0;
  }
  return static_cast<float>(repeats) / static_cast<float>(rows);
}

ColumnProfile::ColumnProfile(const Column& column)
    : rows(static_cast<std::uint32_t>(column.size())),
      log_deviation(std::numeric_limits<float>::quiet_NaN()) {
  const bool number = column.type() == ColumnType::kNumber;
  if (!number && (column.holds_numbers() || column.type() == ColumnType::kId)) {
    present = static_cast<std::uint32_t>(rows - CountMissing(column));
    return;
  }
  std::vector<double> values;
  values.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    if (!column.missing(row)) values.push_back(number ? column.number(row) : column.code(row));
  }
  present = static_cast<std::uint32_t>(values.size());
  if (values.empty()) return;
  top_share = TopShareOf(values);
  majority = MajorityOf(values);
  if (!number) {
    const std::string_view level =
        CanonicalLevel(column.levels()[static_cast<std::size_t>(majority)]);
    majority = static_cast<double>(std::hash<std::string_view>()(level));
    return;
  }
  if (top_share < 1) log_deviation = static_cast<float>(std::log(MeanAndDeviation(values).second));
  std::erase(values, 0.0);
  nonzero = static_cast<std::uint32_t>(values.size());
  if (values.empty()) return;
  std::ranges::transform(values, values.begin(), RoughLog);
  const auto [mean, deviation] = MeanAndDeviation(values);
  log_size = static_cast<float>(mean);
  log_size_deviation = static_cast<float>(deviation);
}

}  // namespace poolwise
