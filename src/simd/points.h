// The two layouts that the distance tile multiplies. Both follow each point's coordinates with
// -|x|^2 / 2, so that x.y plus those two terms is minus half the squared distance.
#pragma once

#include <cstddef>
#include <span>

#include "base/matrix.h"
#include "base/sequence.h"

namespace poolwise::simd {

// Floats in the widest vector. Arrays that SIMD code walks are padded to a multiple of it.
inline constexpr std::size_t kGroup = 16;
constexpr std::size_t Padded(std::size_t count) { return RoundUp(count, kGroup); }

// One point to a row. The tile broadcasts these.
class RowPoints {
 public:
  RowPoints() = default;
  explicit RowPoints(MatrixView<const float> points);
  explicit RowPoints(MatrixView<const double> points);

  std::size_t size() const { return cells_.rows(); }
  // The lowest -|x|^2 / 2.
  float farthest_offset() const { return farthest_offset_; }
  // Row by row, without the offsets.
  std::vector<float> Coordinates() const;
  MatrixView<const float> Range(std::size_t begin, std::size_t end) const {
    return cells_.Rows(begin, end);
  }

 private:
  template <typename T>
  void Pack(MatrixView<const T> points);

  Matrix<float> cells_;
  float farthest_offset_ = 0;
};

// One point to a vector lane: groups of `kGroup` points, coordinate by coordinate.
class LanePoints {
 public:
  LanePoints() = default;
  explicit LanePoints(MatrixView<const float> points);
  explicit LanePoints(MatrixView<const double> points);

  std::size_t size() const { return size_; }
  std::size_t padded() const { return Padded(size_); }
  std::size_t dimension() const { return dimension_; }
  // The point's first coordinate; the others follow at steps of `kGroup`.
  const float* At(std::size_t point) const { return cells_.data() + Offset(point); }
  void Replace(std::size_t point, std::span<const float> coordinates);

 private:
  template <typename T>
  void Pack(MatrixView<const T> points);
  std::size_t Offset(std::size_t point) const {
    return point / kGroup * kGroup * (dimension_ + 1) + point % kGroup;
  }

  AlignedVector<float> cells_;
  std::size_t size_ = 0;
  std::size_t dimension_ = 0;
};

}  // namespace poolwise::simd
