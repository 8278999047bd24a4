#include "simd/histogram.h"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/histogram.cc"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

using Integers = hn::RebindToSigned<Floats>;
inline constexpr Integers kIntegers;

HWY_INLINE const std::int32_t* Cells(const GradientPair* pairs) { return &pairs->hessian; }
HWY_INLINE std::int32_t* Cells(GradientPair* pairs) { return &pairs->hessian; }

// One row's channels, held in registers while they are added to several cells.
template <std::size_t kChannels>
class Addend {
 public:
  HWY_INLINE explicit Addend(const GradientPair* pairs) {
    for (std::size_t i = 0; i < kParts; ++i) parts_[i] = hn::LoadU(kTag, Cells(pairs) + i * kStep);
  }
  HWY_INLINE void AddTo(GradientPair* pairs) const {
    for (std::size_t i = 0; i < kParts; ++i) {
      std::int32_t* cell = Cells(pairs) + i * kStep;
      hn::StoreU(hn::Add(hn::LoadU(kTag, cell), parts_[i]), kTag, cell);
    }
  }

 private:
  using Tag = hn::CappedTag<std::int32_t, 2 * kChannels>;
  static constexpr Tag kTag{};
  static constexpr std::size_t kStep = hn::MaxLanes(kTag);
  static constexpr std::size_t kParts = 2 * kChannels / kStep;
  std::array<hn::Vec<Tag>, kParts> parts_;
};

template <>
class Addend<1> {
 public:
  HWY_INLINE explicit Addend(const GradientPair* pair)
      : bits_(std::bit_cast<std::uint64_t>(*pair)) {}
  HWY_INLINE void AddTo(GradientPair* pair) const {
    *pair = std::bit_cast<GradientPair>(std::bit_cast<std::uint64_t>(*pair) + bits_);
  }

 private:
  std::uint64_t bits_;
};

// A few features share a pass over the rows, so that each row's gradients are read once for all.
template <std::size_t kChannels, std::size_t kFeatures>
HWY_NOINLINE void AddFeatures(const NodeRows& node, const DenseFeature* features,
                              GradientPair* histogram) {
  std::array<const std::uint8_t*, kFeatures> codes;
  std::array<GradientPair*, kFeatures> bins;
  for (std::size_t k = 0; k < kFeatures; ++k) {
    codes[k] = features[k].codes;
    bins[k] = histogram + features[k].offset;
  }
  const GradientPair* gradients = node.gradients;
  // Rows that lie far apart in a long table each miss the cache, so they are fetched ahead.
  constexpr std::size_t kAhead = 12;
  constexpr std::size_t kFarApart = 16;
  constexpr std::size_t kCachedRows = 130'000;
  const std::span<const SampledRow> rows = node.rows;
  const std::size_t span = rows.back().row - rows.front().row;
  const bool scattered =
      rows.size() > kAhead && span > std::max(kFarApart * rows.size(), kCachedRows);
  const std::size_t fetched = scattered ? rows.size() - kAhead : 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (i < fetched) {
      HWY_UNROLL(8)
      for (std::size_t k = 0; k < kFeatures; ++k) hwy::Prefetch(codes[k] + rows[i + kAhead].row);
    }
    const auto [row, place] = rows[i];
    const Addend<kChannels> addend(gradients + place * kChannels);
    std::array<std::size_t, kFeatures> own;
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < kFeatures; ++k) own[k] = codes[k][row];
    HWY_UNROLL(8)
    for (std::size_t k = 0; k < kFeatures; ++k) addend.AddTo(bins[k] + own[k] * kGroupPairs);
  }
}

template <std::size_t kChannels>
HWY_INLINE void AddChunk(const NodeRows& node, std::span<const DenseFeature> dense,
                         const SparseRows& sparse, GradientPair* histogram, GradientPair* total) {
  std::size_t first = 0;
  for (; first + 8 <= dense.size(); first += 8)
    AddFeatures<kChannels, 8>(node, &dense[first], histogram);
  for (; first + 4 <= dense.size(); first += 4)
    AddFeatures<kChannels, 4>(node, &dense[first], histogram);
  for (; first + 2 <= dense.size(); first += 2)
    AddFeatures<kChannels, 2>(node, &dense[first], histogram);
  if (first < dense.size()) AddFeatures<kChannels, 1>(node, &dense[first], histogram);

  std::array<GradientPair, kChannels> sum;
  std::copy_n(total, kChannels, sum.begin());
  for (const SampledRow own : node.rows)
    Addend<kChannels>(node.gradients + own.place * kChannels).AddTo(sum.data());
  std::ranges::copy(sum, total);
  if (sparse.cells.empty()) return;
  const std::uint32_t* starts = sparse.starts.data();
  const std::uint32_t* cells = sparse.cells.data();
  for (const auto [row, place] : node.rows) {
    const Addend<kChannels> addend(node.gradients + place * kChannels);
    for (std::size_t i = starts[row], end = starts[row + 1]; i < end; ++i)
      addend.AddTo(histogram + cells[i]);
  }
}

void AddToHistogram(const NodeRows& node, std::span<const DenseFeature> dense,
                    const SparseRows& sparse, GradientPair* histogram, GradientPair* total) {
  // The gradients of this many rows stay in the cache from one pass to the next.
  constexpr std::size_t kChunkRows = 4096;
  for (std::size_t first = 0; first < node.rows.size(); first += kChunkRows) {
    NodeRows chunk = node;
    chunk.rows = node.rows.subspan(first, std::min(kChunkRows, node.rows.size() - first));
    WithWidth<1, 4>(node.channels, [&](auto fixed) HWY_ATTR {
      AddChunk<(fixed == 0 ? kMaxChannels : fixed)>(chunk, dense, sparse, histogram, total);
    });
  }
}

void MergeHistograms(std::span<const GradientPair> part, bool subtract, GradientPair* sum) {
  const std::int32_t* from = Cells(part.data());
  std::int32_t* to = Cells(sum);
  for (std::size_t i = 0; i < 2 * part.size(); i += kLanes) {
    const auto own = hn::LoadU(kIntegers, to + i);
    const auto other = hn::LoadU(kIntegers, from + i);
    hn::StoreU(subtract ? hn::Sub(own, other) : hn::Add(own, other), kIntegers, to + i);
  }
}

void FillUsualBins(std::span<GradientPair> group, std::span<const std::uint8_t> usual_bins,
                   std::span<const GradientPair> total) {
  std::array<GradientPair, kGroupPairs> sums{};
  for (std::size_t first = 0; first < group.size(); first += kGroupPairs)
    Addend<kGroupPairs>(&group[first]).AddTo(sums.data());
  std::size_t lane = 0;
  for (const std::uint8_t bin : usual_bins) {
    for (const GradientPair& all : total) {
      group[bin * kGroupPairs + lane] = {all.hessian - sums[lane].hessian,
                                         all.gradient - sums[lane].gradient};
      ++lane;
    }
  }
}

// A value for each pair of one bin of a group.
inline constexpr std::size_t kBinVectors = kGroupPairs / kLanes;
using BinValues = std::array<Vector, kBinVectors>;

// Gives each lane the sum over its feature's channels, in the same order on every instruction set.
template <std::size_t kChannels>
HWY_INLINE BinValues SumChannels(BinValues values) {
  for (Vector& own : values)
    own = AcrossSpans<std::min(kChannels, kLanes)>(
        own, [](Vector a, Vector b) HWY_ATTR { return hn::Add(a, b); });
  for (std::size_t step = 1; step * kLanes < kChannels; step *= 2) {
    const BinValues before = values;
    for (std::size_t i = 0; i < kBinVectors; ++i) values[i] = hn::Add(before[i], before[i ^ step]);
  }
  return values;
}

// Tries every limit from `first_bin` on, with the bins before it on the upper side.
template <std::size_t kChannels>
HWY_INLINE void Scan(std::span<const GradientPair> group, std::size_t first_bin,
                     std::span<const GradientPair> total, SplitRule rule, Thresholds& found) {
  using Sums = std::array<hn::Vec<Integers>, kBinVectors>;
  std::array<GradientPair, kGroupPairs> totals;
  for (std::size_t lane = 0; lane < kGroupPairs; ++lane) totals[lane] = total[lane % kChannels];
  Sums all_hessians;
  Sums all_gradients;
  Sums hessians;
  Sums gradients;
  Sums limits;
  BinValues best;
  BinValues all_weight;
  for (std::size_t i = 0; i < kBinVectors; ++i) {
    hn::LoadInterleaved2(kIntegers, Cells(&totals[i * kLanes]), all_hessians[i], all_gradients[i]);
    hessians[i] = gradients[i] = hn::Zero(kIntegers);
    best[i] = Read(&found.scores[i * kLanes]);
    limits[i] = hn::LoadU(kIntegers, &found.limits[i * kLanes]);
    all_weight[i] = hn::ConvertTo(kFloats, all_hessians[i]);
  }
  all_weight = SumChannels<kChannels>(all_weight);
  auto limit = hn::Set(kIntegers, static_cast<int>(first_bin) * (1 + Thresholds::kMissingAbove));
  for (std::size_t bin = first_bin; bin + 1 < group.size() / kGroupPairs; ++bin) {
    BinValues scores;
    BinValues weight;
    for (std::size_t i = 0; i < kBinVectors; ++i) {
      hn::Vec<Integers> hessian;
      hn::Vec<Integers> gradient;
      hn::LoadInterleaved2(kIntegers, Cells(&group[bin * kGroupPairs + i * kLanes]), hessian,
                           gradient);
      hessians[i] = hn::Add(hessians[i], hessian);
      gradients[i] = hn::Add(gradients[i], gradient);
      weight[i] = hn::ConvertTo(kFloats, hessians[i]);
      const Vector low = hn::Add(weight[i], All(rule.ridge));
      const Vector high =
          hn::Add(hn::ConvertTo(kFloats, hn::Sub(all_hessians[i], hessians[i])), All(rule.ridge));
      const Vector below = hn::ConvertTo(kFloats, gradients[i]);
      const Vector above = hn::ConvertTo(kFloats, hn::Sub(all_gradients[i], gradients[i]));
      scores[i] = hn::Div(
          hn::Add(hn::Mul(hn::Mul(below, below), high), hn::Mul(hn::Mul(above, above), low)),
          hn::Mul(low, high));
    }
    scores = SumChannels<kChannels>(scores);
    weight = SumChannels<kChannels>(weight);
    for (std::size_t i = 0; i < kBinVectors; ++i) {
      const Vector lighter = hn::Min(weight[i], hn::Sub(all_weight[i], weight[i]));
      const Vector score =
          hn::IfThenElse(hn::Lt(lighter, All(rule.min_hessian)), All(-1), scores[i]);
      limits[i] =
          hn::IfThenElse(hn::RebindMask(kIntegers, hn::Gt(score, best[i])), limit, limits[i]);
      best[i] = hn::Max(best[i], score);
    }
    limit = hn::Add(limit, hn::Set(kIntegers, 1));
  }
  for (std::size_t i = 0; i < kBinVectors; ++i) {
    Write(best[i], &found.scores[i * kLanes]);
    hn::StoreU(limits[i], kIntegers, &found.limits[i * kLanes]);
  }
}

Thresholds FindThresholds(std::span<const GradientPair> group, bool has_missing,
                          std::span<const GradientPair> total, SplitRule rule) {
  Thresholds found{};
  found.scores.fill(-1);
  WithWidth<1, 4>(total.size(), [&](auto fixed) HWY_ATTR {
    for (std::size_t first_bin = 0; first_bin < (has_missing ? 2U : 1U); ++first_bin)
      Scan<(fixed == 0 ? kMaxChannels : fixed)>(group, first_bin, total, rule, found);
  });
  return found;
}

// Each row is written to both sides, and only the right one advances, so nothing branches.
std::size_t PartitionRows(const BinSplit& given, const std::uint8_t* codes,
                          std::span<SampledRow> rows, SampledRow* scratch) {
  const BinSplit split = given;  // The compiler must know that the loop's stores leave it alone.
  std::size_t moved = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const SampledRow own = rows[i];
    rows[i - moved] = scratch[moved] = own;
    moved += static_cast<std::size_t>(split.Moves(codes[own.row]));
  }
  std::copy_n(scratch, moved, rows.last(moved).begin());
  return rows.size() - moved;
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(AddToHistogram);
void AddToHistogram(const NodeRows& node, std::span<const DenseFeature> dense,
                    const SparseRows& sparse, GradientPair* histogram, GradientPair* total) {
  HWY_DYNAMIC_DISPATCH(AddToHistogram)(node, dense, sparse, histogram, total);
}

HWY_EXPORT(MergeHistograms);
void MergeHistograms(std::span<const GradientPair> part, bool subtract, GradientPair* sum) {
  HWY_DYNAMIC_DISPATCH(MergeHistograms)(part, subtract, sum);
}

HWY_EXPORT(FillUsualBins);
void FillUsualBins(std::span<GradientPair> group, std::span<const std::uint8_t> usual_bins,
                   std::span<const GradientPair> total) {
  HWY_DYNAMIC_DISPATCH(FillUsualBins)(group, usual_bins, total);
}

HWY_EXPORT(FindThresholds);
Thresholds FindThresholds(std::span<const GradientPair> group, bool has_missing,
                          std::span<const GradientPair> total, SplitRule rule) {
  return HWY_DYNAMIC_DISPATCH(FindThresholds)(group, has_missing, total, rule);
}

HWY_EXPORT(PartitionRows);
std::size_t PartitionRows(const BinSplit& split, const std::uint8_t* codes,
                          std::span<SampledRow> rows, SampledRow* scratch) {
  return HWY_DYNAMIC_DISPATCH(PartitionRows)(split, codes, rows, scratch);
}

}  // namespace poolwise::simd
#endif
