#include "adapt/alignment.h"

#include <cmath>

namespace poolwise {
namespace {

Points Squared(Points points) {
  for (float& value : points.cells()) value *= value;
  return points;
}

}  // namespace

Points Alignment::Apply(Points points) const {
  for (std::size_t row = 0; row < points.rows(); ++row) {
    const std::span<float> point = points[row];
    for (std::size_t k = 0; k < point.size(); ++k) point[k] = point[k] * scales[k] + offsets[k];
  }
  return points;
}

Aligner::Aligner(LabelledPoints& data, Indices movable) : movable_(std::move(movable)) {
  // The classes' moments depend on the alignments, and those on the moments.
  constexpr int kRounds = 3;
  const LabelledPoints given = data;
  for (int round = 0; round < kRounds; ++round) {
    Measure(data);
    for (const Indices& rows : given.RowsByDomain()) {
      const LabelledPoints own = given.Take(rows);
      const Points aligned = For(own.points, ColumnMeans(own.OneHot())).Apply(own.points);
      for (std::size_t i = 0; i < rows.size(); ++i)
        std::ranges::copy(aligned[i], data.points[rows[i]].begin());
    }
  }
  Measure(data);
}

Aligner::Aligner(const Record& record, std::size_t classes, std::size_t width)
    : movable_(record.GetIndices("movable", width)),
      means_(record.GetMatrix<float>("means", classes, width)),
      squares_(record.GetMatrix<float>("squares", classes, width)) {}

Record Aligner::Save() const {
  Record record;
  record.PutIndices("movable", movable_).PutMatrix("means", means_).PutMatrix("squares", squares_);
  return record;
}

void Aligner::Measure(const LabelledPoints& data) {
  const Probabilities classes = data.OneHot();
  means_ = ClassMeans(data.points, classes);
  squares_ = ClassMeans(Squared(data.points), classes);
}

Alignment Aligner::For(const Points& batch, std::span<const double> shares) const {
  // A batch of this many rows is moved half of the way.
  constexpr double kHalfRows = 10;
  // This keeps a column that is nearly constant in one batch from being blown up.
  constexpr double kAddedVariance = 0.05;
  // A variance is less sure than a mean, so only this share of a difference in scale is undone.
  constexpr double kScaleShare = 0.7;
  const auto rows = static_cast<double>(batch.rows());
  const double strength = rows / (rows + kHalfRows);
  const std::vector<double> means = ColumnMeans(batch);
  const std::vector<double> squares = ColumnMeans(Squared(batch));
  Alignment alignment{std::vector(batch.columns(), 1.0F), std::vector(batch.columns(), 0.0F)};
  for (const std::size_t k : movable_) {
    double mean = 0;
    double square = 0;
    for (std::size_t c = 0; c < shares.size(); ++c) {
      mean += shares[c] * means_[c][k];
      square += shares[c] * squares_[c][k];
    }
    const double ratio = (std::max(square - mean * mean, 0.0) + kAddedVariance) /
                         (std::max(squares[k] - means[k] * means[k], 0.0) + kAddedVariance);
    const double scale = std::pow(ratio, kScaleShare * strength / 2);
    alignment.scales[k] = static_cast<float>(scale);
    alignment.offsets[k] =
        static_cast<float>(std::lerp(means[k], mean, strength) - scale * means[k]);
  }
  return alignment;
}

}  // namespace poolwise
