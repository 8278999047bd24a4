// The register tile behind every distance and matrix product: a few broadcast rows against a strip
// of a few vectors. A pair's arithmetic is the same wherever in a tile it falls.
#if defined(POOLWISE_SIMD_TILE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef POOLWISE_SIMD_TILE_INL_H_
#undef POOLWISE_SIMD_TILE_INL_H_
#else
#define POOLWISE_SIMD_TILE_INL_H_
#endif

#include <array>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// 6 x 4 sums fill most of 32 registers, and 6 x 2 most of 16.
inline constexpr std::size_t kTileRows = 6;
inline constexpr std::size_t kStripVectors = kLanes == 16 ? 4 : 2;

// What each sum starts from.
enum class Start : std::uint8_t {
  kZero,
  kRowOffset,    // the cell after the row's coordinates
  kBothOffsets,  // that, and the lane's
};

template <std::size_t kRows, std::size_t kVectors>
using Tile = std::array<std::array<Vector, kVectors>, kRows>;

template <std::size_t kVectors>
struct Strip {
  Strip(const LanePoints& points, std::size_t first) : first(first), dimension(points.dimension()) {
    for (std::size_t v = 0; v < kVectors; ++v) columns[v] = points.At(first + v * kLanes);
  }
  HWY_INLINE Vector Offsets(std::size_t v) const { return Read(columns[v] + dimension * kGroup); }

  std::size_t first;
  std::size_t dimension;
  std::array<const float*, kVectors> columns{};
};

// `rows` points at the first of `kRows` rows, `stride` floats apart.
template <Start kStart, std::size_t kRows, std::size_t kVectors>
HWY_INLINE void Multiply(const float* rows, std::size_t stride, const Strip<kVectors>& strip,
                         Tile<kRows, kVectors>& sums) {
  const std::size_t dimension = strip.dimension;
  HWY_UNROLL(6)
  for (std::size_t r = 0; r < kRows; ++r) {
    const Vector offset = All(kStart == Start::kZero ? 0 : rows[r * stride + dimension]);
    HWY_UNROLL(4)
    for (std::size_t v = 0; v < kVectors; ++v) {
      sums[r][v] = kStart == Start::kBothOffsets ? hn::Add(offset, strip.Offsets(v)) : offset;
    }
  }
  for (std::size_t k = 0; k < dimension; ++k) {
    std::array<Vector, kVectors> lanes;
    HWY_UNROLL(4)
    for (std::size_t v = 0; v < kVectors; ++v) lanes[v] = Read(strip.columns[v] + k * kGroup);
    HWY_UNROLL(6)
    for (std::size_t r = 0; r < kRows; ++r) {
      const Vector coordinate = All(rows[r * stride + k]);
      HWY_UNROLL(4)
      for (std::size_t v = 0; v < kVectors; ++v) {
        sums[r][v] = hn::MulAdd(coordinate, lanes[v], sums[r][v]);
      }
    }
  }
}

// Calls `visit` with strips that cover the padded points from `first` on, the widest first.
template <std::size_t kVectors = kStripVectors, typename Visitor>
HWY_INLINE void ForEachStrip(const LanePoints& points, const Visitor& visit,
                             std::size_t first = 0) {
  for (; first + kVectors * kLanes <= points.padded(); first += kVectors * kLanes) {
    visit(Strip<kVectors>(points, first));
  }
  if constexpr (kVectors > 1 && kGroup % (kStripVectors * kLanes) != 0) {
    ForEachStrip<kVectors - 1>(points, visit, first);
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
