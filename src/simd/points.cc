#include "simd/points.h"

#include <algorithm>
#include <array>

namespace poolwise::simd {
namespace {

// Keeps every squared norm finite. Points that meet only at this limit are redone in double.
constexpr float kLargest = 1e16F;

template <std::size_t kStep, typename T>
void Narrow(std::span<const T> point, float* out) {
  const std::size_t dimension = point.size();
  for (std::size_t k = 0; k < dimension; ++k) {
    out[k * kStep] = std::min(std::max(static_cast<float>(point[k]), -kLargest), kLargest);
  }
  std::array<double, 4> squares{};  // separate sums, which do not wait for each other
  const auto square = [&](std::size_t k) { return double{out[k * kStep]} * out[k * kStep]; };
  std::size_t k = 0;
  for (; k + squares.size() <= dimension; k += squares.size()) {
    for (std::size_t i = 0; i < squares.size(); ++i) squares[i] += square(k + i);
  }
  for (; k < dimension; ++k) squares[0] += square(k);
  out[dimension * kStep] = static_cast<float>(-Sum(squares) / 2);
}

}  // namespace

template <typename T>
void RowPoints::Pack(MatrixView<const T> points) {
  cells_ = Matrix<float>(points.rows(), points.columns() + 1);
  for (std::size_t i = 0; i < points.rows(); ++i) {
    Narrow<1>(points[i], cells_[i].data());
    farthest_offset_ = std::min(farthest_offset_, cells_[i].back());
  }
}

RowPoints::RowPoints(MatrixView<const float> points) { Pack(points); }
RowPoints::RowPoints(MatrixView<const double> points) { Pack(points); }

std::vector<float> RowPoints::Coordinates() const {
  std::vector<float> coordinates;
  for (std::size_t i = 0; i < size(); ++i) {
    coordinates.insert(coordinates.end(), cells_[i].begin(), cells_[i].end() - 1);
  }
  return coordinates;
}

template <typename T>
void LanePoints::Pack(MatrixView<const T> points) {
  size_ = points.rows();
  dimension_ = points.columns();
  cells_.resize(padded() * (dimension_ + 1));
  for (std::size_t i = 0; i < size_; ++i) Narrow<kGroup>(points[i], cells_.data() + Offset(i));
}

void LanePoints::Replace(std::size_t point, std::span<const float> coordinates) {
  Narrow<kGroup>(coordinates, cells_.data() + Offset(point));
}

LanePoints::LanePoints(MatrixView<const float> points) { Pack(points); }
LanePoints::LanePoints(MatrixView<const double> points) { Pack(points); }

}  // namespace poolwise::simd
