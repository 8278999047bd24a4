#include "simd/tree_walk.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/tree_walk.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// Bytes are signed here, because only AVX-512 compares unsigned ones directly.
using Bytes = hn::CappedTag<std::int8_t, kWalkRows>;
inline constexpr Bytes kBytes;
inline constexpr std::size_t kByteLanes = hn::MaxLanes(kBytes);

HWY_INLINE auto AllBytes(unsigned value) {
  return hn::Set(kBytes, static_cast<std::int8_t>(value));
}

HWY_INLINE auto InSet(const BinSplit& split, hn::Vec<Bytes> bins) {
#if HWY_TARGET == HWY_SCALAR
  return hn::Eq(AllBytes(split.Moves(hn::GetLane(bins)) ? 1 : 0), AllBytes(1));
#else
  alignas(16) static constexpr std::array<std::int8_t, 16> kBits = {1, 2, 4, 8, 16, 32, 64, -128};
  const auto set = hn::LoadDup128(kBytes, reinterpret_cast<const std::int8_t*>(split.set.data()));
  const auto wide = hn::BitCast(hn::Repartition<std::uint16_t, Bytes>(), bins);
  const auto place = hn::And(hn::BitCast(kBytes, hn::ShiftRight<3>(wide)), AllBytes(15));
  const auto bit =
      hn::TableLookupBytes(hn::LoadDup128(kBytes, kBits.data()), hn::And(bins, AllBytes(7)));
  return hn::TestBit(hn::TableLookupBytes(set, place), bit);
#endif
}

// Every split is tried on every row. That is more tests than a walk makes, but a vector does 64 at
// once, with no gather and no branch on the data.
template <std::size_t kVectors>
HWY_INLINE void Replay(std::span<const BinSplit> tree, const std::uint8_t* codes,
                       std::size_t stride, std::uint8_t* leaves) {
  std::array<hn::Vec<Bytes>, kVectors> at;
  at.fill(hn::Zero(kBytes));
  auto next = hn::Zero(kBytes);
  for (const BinSplit& split : tree) {
    next = hn::Add(next, AllBytes(1));
    const auto* bins = reinterpret_cast<const std::int8_t*>(codes + split.feature * stride);
    const auto from = AllBytes(split.leaf);
    const auto move = [&](auto moves) HWY_ATTR {
      HWY_UNROLL(8)
      for (std::size_t i = 0; i < kVectors; ++i) {
        const auto own = hn::LoadU(kBytes, bins + i * kByteLanes);
        at[i] = hn::IfThenElse(hn::And(moves(own), hn::Eq(at[i], from)), next, at[i]);
      }
    };
    if (split.kind == BinSplit::Kind::kSet) {
      move([&](auto own) HWY_ATTR { return InSet(split, own); });
    } else {
      // Adding 128 turns the unsigned order into the signed one. Adding 127 also makes 0 the top.
      const unsigned shift = 128U - static_cast<unsigned>(split.kind);
      const auto shifts = AllBytes(shift);
      const auto limits = AllBytes(split.limit + shift);
      move([&](auto own) HWY_ATTR { return hn::Gt(hn::Add(own, shifts), limits); });
    }
  }
  for (std::size_t i = 0; i < kVectors; ++i)
    hn::StoreU(at[i], kBytes, reinterpret_cast<std::int8_t*>(leaves + i * kByteLanes));
}

void FindLeaves(std::span<const BinSplit> tree, MatrixView<const std::uint8_t> codes,
                std::size_t first_row, std::span<std::uint8_t> leaves) {
  if (tree.empty()) {  // A table of constant columns has no codes to point at.
    std::ranges::fill(leaves, 0);
    return;
  }
  constexpr std::size_t kVectors = 8;
  std::size_t row = 0;
  for (; row + kVectors * kByteLanes <= leaves.size(); row += kVectors * kByteLanes)
    Replay<kVectors>(tree, codes.data() + first_row + row, codes.columns(), &leaves[row]);
  for (; row < leaves.size(); row += kByteLanes)
    Replay<1>(tree, codes.data() + first_row + row, codes.columns(), &leaves[row]);
}

// Adds `width` floats, which are `kWidth`, or any multiple of kGroup if that is 0.
template <std::size_t kWidth>
HWY_INLINE void AddRow(const float* from, std::size_t width, float* to) {
  const hn::CappedTag<float, kWidth == 0 ? kGroup : kWidth> floats;
  for (std::size_t k = 0; k < width; k += hn::Lanes(floats))
    hn::StoreU(hn::Add(hn::LoadU(floats, to + k), hn::LoadU(floats, from + k)), floats, to + k);
}

void AddLeafValues(MatrixView<const float> values, const std::uint8_t* leaves,
                   MatrixView<float> scores) {
  WithWidth<1, 4, 8, 16>(scores.columns(), [=](auto fixed) HWY_ATTR {
    const std::size_t width = fixed == 0 ? scores.columns() : fixed;
    const float* from = values.data();
    float* to = scores.data();
    const std::size_t rows = scores.rows();
    HWY_UNROLL(4)
    for (std::size_t row = 0; row < rows; ++row)
      AddRow<fixed>(from + leaves[row] * width, width, to + row * width);
  });
}

void SumByLeaf(MatrixView<const float> rows, const std::uint8_t* leaves, MatrixView<float> sums) {
  WithWidth<2, 8, 16>(rows.columns(), [=](auto fixed) HWY_ATTR {
    const std::size_t width = fixed == 0 ? rows.columns() : fixed;
    const float* from = rows.data();
    const std::size_t count = rows.rows();
    if constexpr (fixed == 2) {
      // Neighbours often share a leaf, and would each wait for the last one's addition.
      constexpr std::size_t kCopies = 4;
      std::array<float, kMaxLeaves * kCopies * 2> copies;
      std::fill_n(copies.begin(), sums.rows() * kCopies * 2, 0.0F);
      HWY_UNROLL(4)
      for (std::size_t row = 0; row < count; ++row)
        AddRow<2>(from + 2 * row, 2, &copies[(leaves[row] * kCopies + row % kCopies) * 2]);
      for (std::size_t i = 0; i < sums.rows() * kCopies; ++i)
        AddRow<2>(&copies[2 * i], 2, sums[i / kCopies].data());
    } else {
      float* to = sums.data();
      for (std::size_t row = 0; row < count; ++row)
        AddRow<fixed>(from + row * width, width, to + leaves[row] * width);
    }
  });
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(FindLeaves);
void FindLeaves(std::span<const BinSplit> tree, MatrixView<const std::uint8_t> codes,
                std::size_t first_row, std::span<std::uint8_t> leaves) {
  HWY_DYNAMIC_DISPATCH(FindLeaves)(tree, codes, first_row, leaves);
}

HWY_EXPORT(AddLeafValues);
void AddLeafValues(MatrixView<const float> values, const std::uint8_t* leaves,
                   MatrixView<float> scores) {
  HWY_DYNAMIC_DISPATCH(AddLeafValues)(values, leaves, scores);
}

HWY_EXPORT(SumByLeaf);
void SumByLeaf(MatrixView<const float> rows, const std::uint8_t* leaves, MatrixView<float> sums) {
  HWY_DYNAMIC_DISPATCH(SumByLeaf)(rows, leaves, sums);
}

}  // namespace poolwise::simd
#endif
