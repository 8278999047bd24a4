#include "rank/landmarks.h"

#include <cmath>

#include "base/cholesky.h"
#include "simd/kernel_sums.h"
#include "simd/products.h"

namespace poolwise {
namespace {

// Landmark Gram matrices can be singular. A ridge is the same as giving each landmark a direction
// of its own, in which no embedding has any part, so the bound stays true.
constexpr double kRidge = 1e-3;
// `KernelEngine` computes each kernel mean to within this error.
constexpr double kKernelError = 1e-6;

Matrix<double> KMeans(const Matrix<double>& sample, std::size_t count, const Context& context) {
  // Any centres give a true bound, so k-means need not converge.
  constexpr int kRounds = 6;
  constexpr std::size_t kRowsPerTask = 96;
  Matrix<double> centers = sample.Take(Random(0).Sample(sample.rows(), count));
  const simd::RowPoints rows(sample.view());
  Indices nearest(sample.rows());
  for (int round = 0; round < kRounds; ++round) {
    const simd::LanePoints lanes(std::as_const(centers).view());
    context.ForBlocks(sample.rows(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
      Matrix<float> distances(end - begin, lanes.padded());
      simd::SquaredDistances(rows.Range(begin, end), lanes, distances);
      for (std::size_t i = begin; i < end; ++i)
        nearest[i] = ArgMin(distances[i - begin].first(lanes.size()));
    });
    std::vector<double> sizes(centers.rows());
    for (std::size_t i = 0; i < sample.rows(); ++i) {
      const double step = 1 / ++sizes[nearest[i]];
      const std::span<double> center = centers[nearest[i]];
      for (std::size_t k = 0; k < center.size(); ++k)
        center[k] += step * (sample[i][k] - center[k]);
    }
  }
  return centers;
}

}  // namespace

Landmarks::Landmarks(const KernelEngine& engine, const Matrix<double>& sample, std::size_t count,
                     const Context& context)
    : points_(KMeans(sample, count, context)), targets_(points_) {
  Matrix<double> gram(size(), size());
  context.For(size(), [&](std::size_t i) {
    for (std::size_t j = 0; j <= i; ++j) gram[i][j] = engine.Evaluate(points_[i], points_[j]);
  });
  whitening_ = Cholesky(gram, kRidge).InverseFactor();
  transposed_ = whitening_.Transposed();
}

Landmarks::Landmarks(const Record& record, std::size_t dimension)
    : points_(record.GetMatrix<double>("points", record.GetCount("count"), dimension)),
      targets_(points_),
      whitening_(record.GetMatrix<double>("whitening", size(), size())),
      transposed_(whitening_.Transposed()) {}

Record Landmarks::Save() const {
  Record record;
  record.PutCount("count", size()).PutMatrix("points", points_).PutMatrix("whitening", whitening_);
  return record;
}

// An error e in the values moves a dot product by e . G^-1 (the other's values), so each side's
// slack is the kernel error times the 1-norm of its own G^-1 values.
Projection Landmarks::Project(std::span<const double> values) const {
  const std::vector<double> exact = Map(Iota(size()), [&](std::size_t i) {
    return simd::ExactDot(whitening_[i].first(i + 1), values);
  });
  // The slack starts at one kernel error, which covers rounding the coordinates to float.
  Projection projection{{exact.begin(), exact.end()}, kKernelError};
  projection.coordinates.resize(simd::Padded(size()));
  for (std::size_t i = 0; i < size(); ++i) {
    projection.slack += kKernelError * std::abs(simd::ExactDot(transposed_[i].subspan(i),
                                                               std::span(exact).subspan(i)));
  }
  return projection;
}

double ResidualBound(const Projection& projection, double self) {
  const double inside = simd::Dot(projection.coordinates, projection.coordinates);
  return std::sqrt(std::max(self - inside, 0.0) + 2 * projection.slack + kKernelError);
}

}  // namespace poolwise
