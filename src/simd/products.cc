#include "simd/products.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/products.cc"
#include <hwy/foreach_target.h>

#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

template <Start kStart, std::size_t kRows, std::size_t kVectors>
HWY_INLINE void StoreTile(MatrixView<const float> rows, std::size_t row,
                          const Strip<kVectors>& strip, MatrixView<float> out) {
  Tile<kRows, kVectors> sums;
  Multiply<kStart>(rows[row].data(), rows.columns(), strip, sums);
  HWY_UNROLL(6)
  for (std::size_t r = 0; r < kRows; ++r) {
    HWY_UNROLL(4)
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector value = kStart == Start::kBothOffsets
                               ? hn::Max(hn::Mul(sums[r][v], All(-2)), All(0))
                               : sums[r][v];
      Write(value, out[row + r].data() + strip.first + v * kLanes);
    }
  }
}

template <Start kStart>
void StoreAll(MatrixView<const float> rows, const LanePoints& lanes, MatrixView<float> out) {
  [[maybe_unused]] const FlushTinyToZero flush;
  ForEachStrip(lanes, [&](const auto& strip) {
    std::size_t row = 0;
    for (; row + kTileRows <= rows.rows(); row += kTileRows) {
      StoreTile<kStart, kTileRows>(rows, row, strip, out);
    }
    for (; row + 2 <= rows.rows(); row += 2) StoreTile<kStart, 2>(rows, row, strip, out);
    if (row < rows.rows()) StoreTile<kStart, 1>(rows, row, strip, out);
  });
}

void SquaredDistances(MatrixView<const float> rows, const LanePoints& lanes,
                      MatrixView<float> out) {
  StoreAll<Start::kBothOffsets>(rows, lanes, out);
}

void Affine(MatrixView<const float> weights, const LanePoints& lanes, MatrixView<float> out) {
  StoreAll<Start::kRowOffset>(weights, lanes, out);
}

void Products(MatrixView<const float> rows, const LanePoints& lanes, MatrixView<float> out) {
  StoreAll<Start::kZero>(rows, lanes, out);
}

float Dot(std::span<const float> left, std::span<const float> right) {
  Vector sum = All(0);
  for (std::size_t i = 0; i < left.size(); i += kLanes) {
    sum = hn::MulAdd(Read(&left[i]), Read(&right[i]), sum);
  }
  return Total(sum);
}

void AddScaled(float factor, std::span<const float> source, std::span<float> target) {
  for (std::size_t i = 0; i < source.size(); i += kLanes) {
    Write(hn::MulAdd(All(factor), Read(&source[i]), Read(&target[i])), &target[i]);
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(SquaredDistances);
void SquaredDistances(MatrixView<const float> rows, const LanePoints& lanes,
                      MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(SquaredDistances)(rows, lanes, out);
}

HWY_EXPORT(Affine);
void Affine(MatrixView<const float> weights, const LanePoints& lanes, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(Affine)(weights, lanes, out);
}

HWY_EXPORT(Products);
void Products(MatrixView<const float> rows, const LanePoints& lanes, MatrixView<float> out) {
  HWY_DYNAMIC_DISPATCH(Products)(rows, lanes, out);
}

HWY_EXPORT(Dot);
float Dot(std::span<const float> left, std::span<const float> right) {
  return HWY_DYNAMIC_DISPATCH(Dot)(left, right);
}

HWY_EXPORT(AddScaled);
void AddScaled(float factor, std::span<const float> source, std::span<float> target) {
  HWY_DYNAMIC_DISPATCH(AddScaled)(factor, source, target);
}

}  // namespace poolwise::simd
#endif
