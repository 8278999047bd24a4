#include "rank/swapped_columns.h"

#include <algorithm>
#include <cmath>

#include "adapt/dense.h"
#include "base/cholesky.h"

namespace poolwise {

// Each matrix has a row for each column of numbers, and a column for each row of the batch.
struct SwapCheck::Rows {
  Matrix<double> raw;
  Matrix<float> standard;
  Matrix<float> slopes;  // This is the precision times `standard`.
};

float SwapCheck::Scale::operator()(double cell) const {
  constexpr double kBound = 6;
  return std::isnan(cell)
             ? 0
             : static_cast<float>(std::clamp((cell - mean) * per_deviation, -kBound, kBound));
}

SwapCheck::SwapCheck(const Space& space, const Schema& schema, std::span<const MemberPtr> members) {
  constexpr std::size_t kMaxRowsEach = 128;
  constexpr std::size_t kMaxCorrelated = 256;
  constexpr double kRidge = 0.05;
  std::vector<std::span<const double>> rows;
  Indices ends = {0};
  for (const MemberPtr& member : members) {
    for (const std::size_t row : Random(0).Sample(member->points.rows(), kMaxRowsEach))
      rows.push_back(member->points[row]);
    ends.push_back(rows.size());
  }
  // A member holds points, from which the cells can be read back, apart from bounded tails.
  const Encoder& encoder = space.encoder();
  const auto count = static_cast<double>(rows.size());
  std::vector<std::vector<float>> columns;
  for (std::size_t k = 0; k < schema.fields.size() && !rows.empty(); ++k) {
    const Encoder::Field& field = encoder.fields()[k];
    if (schema.fields[k].type != ColumnType::kNumber || field.width == 0) continue;
    const double origin = encoder.style().center ? field.centers.front() : 0;
    std::vector<double> cells =
        Map(rows, [&](auto point) { return point[field.first] / (field.scale * field.weight); });
    const double mean = Sum(cells) / count;
    for (double& cell : cells) cell -= mean;
    const double per_deviation = 1 / std::sqrt(Dot(cells, cells) / count);
    if (!std::isnormal(per_deviation)) continue;
    scales_.push_back({k, origin + mean, per_deviation});
    columns.push_back(Map(cells, Scale{k, 0, per_deviation}));
  }
  if (scales_.size() < 2 || scales_.size() > kMaxCorrelated) return;

  Matrix<float> standard(columns.size(), rows.size());
  for (std::size_t i = 0; i < columns.size(); ++i)
    std::ranges::copy(columns[i], standard[i].begin());
  Matrix<double> covariance = SecondMoments(standard.Transposed());
  // A new domain may move each column by itself, the more so the fewer members there are to go by.
  const auto domains = static_cast<double>(members.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t m = 0; m < members.size(); ++m) {
      const auto own = standard[i].subspan(ends[m], ends[m + 1] - ends[m]);
      covariance[i][i] += 2 * std::pow(Sum(own) / static_cast<double>(own.size()) / domains, 2);
    }
  }
  const Cholesky factors(covariance, kRidge + static_cast<double>(columns.size()) / count);
  const Matrix<float> inverse = Cast<float>(factors.InverseFactor()).Transposed();
  precision_ = DotProducts(inverse, inverse);
}

float SwapCheck::Precision(std::size_t i, std::size_t j) const {
  return precision_.rows() > 0 ? precision_[i][j] : static_cast<float>(i == j);
}

// Returns how much the swap lowers the rows' squared Mahalanobis distance, less the noise in that,
// and divided by how unusual the two columns still are.
double SwapCheck::Evidence(const Rows& rows, std::size_t i, std::size_t j) const {
  constexpr double kStandardErrors = 3;
  constexpr double kMaxIndependentRows = 60;
  // Swapping two unrelated columns moves a row this far, squared. Columns that are near copies of
  // each other need more evidence, since a small shift can pass for their swap.
  constexpr double kUnrelatedMove = 4;
  const float first = Precision(i, i);
  const float second = Precision(j, j);
  const float both = Precision(i, j);
  double gains = 0;
  double squares = 0;
  double remaining = 0;
  double moves = 0;
  for (std::size_t row = 0; row < rows.raw.columns(); ++row) {
    const float a = scales_[i](rows.raw[j][row]) - rows.standard[i][row];
    const float b = scales_[j](rows.raw[i][row]) - rows.standard[j][row];
    const float slope_i = rows.slopes[i][row] + a * first + b * both;
    const float slope_j = rows.slopes[j][row] + a * both + b * second;
    const float gain = -a * (rows.slopes[i][row] + slope_i) - b * (rows.slopes[j][row] + slope_j);
    moves += a * a + b * b;
    gains += gain;
    squares += gain * gain;
    remaining += slope_i * slope_i / first + slope_j * slope_j / second;
  }
  const auto count = static_cast<double>(rows.raw.columns());
  const double gain = gains / count;
  const double variance = std::max(squares / count - gain * gain, 0.0);
  return (gain - kStandardErrors * std::sqrt(variance / std::min(count, kMaxIndependentRows))) /
         std::max(remaining / count / 2, 1.0) * std::min(moves / count / kUnrelatedMove, 1.0);
}

std::optional<std::array<std::size_t, 2>> SwapCheck::Find(const Table& cells,
                                                          double breadth) const {
  // Only the few most unusual columns are tried, each with every other, so the time is linear.
  constexpr std::size_t kSuspects = 4;
  constexpr double kMinEvidence = 1.5;
  constexpr std::size_t kMinRows = 10;
  if (scales_.size() < 2 || cells.rows() < kMinRows) return std::nullopt;
  Rows rows{{scales_.size(), cells.rows()}, {scales_.size(), cells.rows()}};
  for (std::size_t i = 0; i < scales_.size(); ++i) {
    const Column& column = cells.columns()[scales_[i].column];
    for (std::size_t row = 0; row < cells.rows(); ++row)
      rows.standard[i][row] = scales_[i](rows.raw[i][row] = column.number(row));
  }
  rows.slopes =
      precision_.rows() > 0 ? DotProducts(precision_, rows.standard.Transposed()) : rows.standard;
  const auto surprises = Map(Iota(scales_.size()), [&](std::size_t i) {
    return Dot(rows.slopes[i], rows.slopes[i]) / Precision(i, i) /
           static_cast<double>(cells.rows());
  });
  const Indices order = OrderBy(scales_.size(), [&](std::size_t i) { return -surprises[i]; });
  std::optional<std::array<std::size_t, 2>> swapped;
  double best = kMinEvidence / breadth;
  for (const std::size_t i : std::span(order).first(std::min(kSuspects, order.size()))) {
    // A column that is not unusual has too little to gain.
    if (surprises[i] < kMinEvidence) break;
    for (std::size_t j = 0; j < scales_.size(); ++j) {
      const double evidence = j == i ? 0 : Evidence(rows, i, j);
      if (evidence <= best) continue;
      best = evidence;
      swapped = {scales_[i].column, scales_[j].column};
    }
  }
  return swapped;
}

}  // namespace poolwise
