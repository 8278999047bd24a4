#include "adapt/dense.h"

#include <limits>

#include "simd/probabilities.h"
#include "simd/products.h"

namespace poolwise {
namespace {

Matrix<float> WithoutPadding(Matrix<float> padded, std::size_t columns) {
  if (padded.columns() == columns) return padded;
  Matrix<float> result(padded.rows(), columns);
  for (std::size_t row = 0; row < result.rows(); ++row)
    std::copy_n(padded[row].begin(), columns, result[row].begin());
  return result;
}

// Runs a SIMD function, which needs whole vectors, over cells of any number.
template <typename Function>
void OverPadded(std::span<float> cells, Function function) {
  const std::span<float> rest = cells.last(cells.size() % simd::kGroup);
  function(cells.first(cells.size() - rest.size()));
  AlignedVector<float> padded(simd::kGroup);
  std::ranges::copy(rest, padded.begin());
  function(padded);
  std::copy_n(padded.begin(), rest.size(), rest.begin());
}

}  // namespace

LabelledPoints LabelledPoints::Take(const Indices& rows) const {
  return {points.Take(rows), Gather(labels, rows), Gather(domains, rows), classes};
}

std::vector<Indices> LabelledPoints::RowsByDomain() const {
  std::vector<Indices> rows(std::ranges::max(domains) + 1);
  for (std::size_t row = 0; row < size(); ++row) rows[domains[row]].push_back(row);
  std::erase(rows, Indices());
  return rows;
}

Probabilities LabelledPoints::OneHot() const {
  Probabilities certain(size(), classes);
  for (std::size_t row = 0; row < size(); ++row) certain[row][labels[row]] = 1;
  return certain;
}

Matrix<float> DotProducts(MatrixView<const float> left, MatrixView<const float> right) {
  const simd::LanePoints lanes(right);
  Matrix<float> products(left.rows(), lanes.padded());
  simd::Products(left, lanes, products);
  return WithoutPadding(std::move(products), right.rows());
}

Matrix<float> SquaredDistances(MatrixView<const float> left, MatrixView<const float> right) {
  const simd::LanePoints lanes(right);
  Matrix<float> distances(left.rows(), lanes.padded());
  simd::SquaredDistances(simd::RowPoints(left).Range(0, left.rows()), lanes, distances);
  return WithoutPadding(std::move(distances), right.rows());
}

std::vector<float> NearestSquaredDistances(const Points& points, const Points& others,
                                           float least) {
  constexpr std::size_t kStep = 256;
  const simd::LanePoints lanes(points.view());
  std::vector<float> nearest(lanes.padded(), std::numeric_limits<float>::infinity());
  for (std::size_t begin = 0; begin < others.rows(); begin += kStep) {
    const simd::RowPoints rows(others.Rows(begin, std::min(others.rows(), begin + kStep)));
    Matrix<float> distances(rows.size(), lanes.padded());
    simd::SquaredDistances(rows.Range(0, rows.size()), lanes, distances);
    for (std::size_t row = 0; row < distances.rows(); ++row) {
      std::ranges::transform(nearest, distances[row], nearest.begin(),
                             [least](float a, float b) { return b < a && b >= least ? b : a; });
    }
  }
  nearest.resize(points.rows());
  return nearest;
}

Matrix<float> Turned(const Matrix<float>& directions, const Eigenvectors& eigen,
                     std::size_t count) {
  return DotProducts(Cast<float>(eigen.vectors).Rows(0, count), directions.Transposed());
}

Matrix<double> SecondMoments(const Points& points) {
  const Matrix<float> columns = points.Transposed();
  Matrix<double> moments = Cast<double>(DotProducts(columns, columns));
  for (double& moment : moments.cells()) moment /= static_cast<double>(points.rows());
  return moments;
}

std::vector<double> ColumnMeans(const Matrix<float>& matrix) {
  std::vector<double> means(matrix.columns());
  for (std::size_t row = 0; row < matrix.rows(); ++row)
    std::ranges::transform(means, matrix[row], means.begin(), std::plus<>());
  for (double& mean : means) mean /= static_cast<double>(matrix.rows());
  return means;
}

Points ClassMeans(const Points& points, const Probabilities& weights) {
  const Matrix<float> by_class = weights.Transposed();
  Points means = DotProducts(by_class, points.Transposed());
  for (std::size_t c = 0; c < means.rows(); ++c) {
    const auto total = static_cast<float>(std::max(Sum(by_class[c]), 1e-20));
    for (float& mean : means[c]) mean /= total;
  }
  return means;
}

Points Residuals(Points points, const Points& centers, const Indices& picks) {
  for (std::size_t row = 0; row < points.rows(); ++row)
    std::ranges::transform(points[row], centers[picks[row]], points[row].begin(), std::minus<>());
  return points;
}

void Decay(Matrix<float>& matrix) { OverPadded(matrix.cells(), simd::Decays); }

Probabilities Softmax(Matrix<float> logits) {
  for (std::size_t row = 0; row < logits.rows(); ++row) {
    const float largest = std::ranges::max(logits[row]);
    for (float& logit : logits[row]) logit = largest - logit;
  }
  Decay(logits);
  for (std::size_t row = 0; row < logits.rows(); ++row) {
    const auto scale = static_cast<float>(1 / Sum(logits[row]));
    for (float& probability : logits[row]) probability *= scale;
  }
  return logits;
}

Matrix<float> FlooredLog(Probabilities probabilities) {
  constexpr float kFloor = 0.003F;
  OverPadded(probabilities.cells(),
             [](std::span<float> cells) { simd::LogWithFloor(kFloor, cells); });
  return probabilities;
}

}  // namespace poolwise
