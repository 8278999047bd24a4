#include "simd/kernel_sums.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/kernel_sums.cc"
#include <hwy/foreach_target.h>

#include "simd/tile-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

enum class Term : std::uint8_t { kSquaredGap, kGap, kProduct };

template <Term kTerm, typename Doubles, typename Values>
HWY_INLINE Values AddTerms(Doubles doubles, const double* left, const double* right, Values sum) {
  const Values first = hn::LoadU(doubles, left);
  const Values second = hn::LoadU(doubles, right);
  if constexpr (kTerm == Term::kProduct) return hn::MulAdd(first, second, sum);
  const Values gap = hn::Sub(first, second);
  return kTerm == Term::kGap ? hn::Add(hn::Abs(gap), sum) : hn::MulAdd(gap, gap, sum);
}

template <Term kTerm>
HWY_INLINE double SumTerms(const double* left, const double* right, std::size_t size) {
  const hn::CappedTag<double, kGroup / 2> doubles;
  const hn::CappedTag<double, 1> one;
  const std::size_t lanes = hn::Lanes(doubles);
  std::size_t k = 0;
  auto total = hn::Zero(one);
  if (size >= lanes) {
    auto even = hn::Zero(doubles);
    auto odd = even;
    for (; k + 2 * lanes <= size; k += 2 * lanes) {
      even = AddTerms<kTerm>(doubles, left + k, right + k, even);
      odd = AddTerms<kTerm>(doubles, left + k + lanes, right + k + lanes, odd);
    }
    for (; k + lanes <= size; k += lanes) even = AddTerms<kTerm>(doubles, left + k, right + k, even);
    total = hn::Set(one, hn::GetLane(hn::SumOfLanes(doubles, hn::Add(even, odd))));
  }
  for (; k < size; ++k) total = AddTerms<kTerm>(one, left + k, right + k, total);
  return hn::GetLane(total);
}

double ExactSquaredDistance(std::span<const double> left, std::span<const double> right) {
  return SumTerms<Term::kSquaredGap>(left.data(), right.data(), left.size());
}

double ExactManhattanDistance(std::span<const double> left, std::span<const double> right) {
  return SumTerms<Term::kGap>(left.data(), right.data(), left.size());
}

double ExactDot(std::span<const double> left, std::span<const double> right) {
  return SumTerms<Term::kProduct>(left.data(), right.data(), left.size());
}

// The tile's exponent -D/2 errs by about 2e-8 sqrt(d) (|x|^2 + |y|^2) / 2. That matters only for
// pairs that are both far from the origin and close to each other, and those are redone in double.
struct Guard {
  Guard(const Sources& sources, const Targets& targets, bool three_widths) {
    constexpr std::size_t kTooFewToAverage = 64;
    if (!targets.separate && sources.rows.rows() * targets.lanes.size() <= kTooFewToAverage) return;
    // Three widths are seven times as steep at zero as one.
    const double limit = (three_widths ? 4 : 16) * std::numbers::log2e;
    far = static_cast<float>(-limit / std::sqrt(targets.lanes.dimension() + 1e-9));
    close = 0.125F;
  }

  // Positive where a pair needs redoing. `offsets` is -(|x|^2 + |y|^2) / 2.
  HWY_INLINE Vector Alarm(Vector exponent, Vector offsets) const {
    return hn::Min(hn::NegMulAdd(offsets, All(close), exponent), hn::Sub(All(far), offsets));
  }

  // These defaults redo every pair.
  float far = 1;
  float close = 4;
};

template <bool kThreeWidths, std::size_t kVectors>
class StripSums {
 public:
  StripSums(const Sources& sources, const Targets& targets, const Guard& guard,
            const Strip<kVectors>& strip)
      : sources_(sources), targets_(targets), guard_(guard), strip_(strip) {
    Vector farthest = All(0);
    for (std::size_t v = 0; v < kVectors; ++v) farthest = hn::Min(farthest, strip.Offsets(v));
    safe_row_offset_ = guard.far - Smallest(farthest);
  }

  // Sums a few tiles in float, then moves that into double, so rounding cannot build up.
  HWY_NOINLINE void AddTo(double* sums) const {
    constexpr std::size_t kRowsInFloat = 4 * kTileRows;
    const std::size_t count = sources_.rows.rows();
    for (std::size_t row = 0; row < count;) {
      alignas(64) std::array<float, kVectors * kLanes> partial{};
      const std::size_t end = std::min(count, row + kRowsInFloat);
      for (; row + kTileRows <= end; row += kTileRows) AddTile<kTileRows>(row, partial.data());
      for (; row + 2 <= end; row += 2) AddTile<2>(row, partial.data());
      for (; row < end; ++row) AddTile<1>(row, partial.data());
      for (std::size_t j = 0; j < partial.size(); ++j) sums[strip_.first + j] += partial[j];
    }
  }

 private:
  template <std::size_t kRows>
  HWY_INLINE void AddTile(std::size_t row, float* partial) const {
    const std::size_t stride = strip_.dimension + 1;
    const float* rows = sources_.rows[row].data();
    const float* offsets = rows + strip_.dimension;
    float farthest = 0;
    HWY_UNROLL(6)
    for (std::size_t r = 0; r < kRows; ++r) farthest = std::min(farthest, offsets[r * stride]);

    Tile<kRows, kVectors> exponents;
    Multiply<Start::kBothOffsets>(rows, stride, strip_, exponents);
    if (farthest < safe_row_offset_) Correct(row, offsets, stride, exponents);

    HWY_UNROLL(4)
    for (std::size_t v = 0; v < kVectors; ++v) {
      Vector sum = All(0);
      HWY_UNROLL(6)
      for (std::size_t r = 0; r < kRows; ++r) {
        sum = hn::MulAdd(All(sources_.weights[row + r]), Kernel(exponents[r][v]), sum);
      }
      Write(hn::Add(sum, Read(partial + v * kLanes)), partial + v * kLanes);
    }
  }

  static HWY_INLINE Vector Kernel(Vector exponent) {
    const Vector first = Exp2(exponent);
    if constexpr (!kThreeWidths) return first;
    const Vector second = hn::Mul(first, first);
    const Vector fourth = hn::Mul(second, second);
    const Vector eighth = hn::Mul(fourth, fourth);
    return hn::MulAdd(eighth, eighth, hn::Add(first, fourth));
  }

  template <std::size_t kRows>
  HWY_INLINE void Correct(std::size_t row, const float* offsets, std::size_t stride,
                          Tile<kRows, kVectors>& exponents) const {
    std::array<std::uint64_t, kRows> flagged{};  // a bit for each lane of the strip
    std::uint64_t any = 0;
    HWY_UNROLL(6)
    for (std::size_t r = 0; r < kRows; ++r) {
      HWY_UNROLL(4)
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Vector both = hn::Add(All(offsets[r * stride]), strip_.Offsets(v));
        std::uint64_t bits = 0;
        hn::StoreMaskBits(kFloats, hn::Gt(guard_.Alarm(exponents[r][v], both), All(0)),
                          reinterpret_cast<std::uint8_t*>(&bits));
        flagged[r] |= bits << (v * kLanes);
      }
      any |= flagged[r];
    }
    if (any == 0) return;

    alignas(64) std::array<float, kRows * kVectors * kLanes> cells;
    HWY_UNROLL(24)
    for (std::size_t i = 0; i < kRows * kVectors; ++i) {
      Write(exponents[i / kVectors][i % kVectors], &cells[i * kLanes]);
    }
    Redo(row, flagged, cells.data());
    HWY_UNROLL(24)
    for (std::size_t i = 0; i < kRows * kVectors; ++i) {
      exponents[i / kVectors][i % kVectors] = Read(&cells[i * kLanes]);
    }
  }

  HWY_NOINLINE void Redo(std::size_t row, std::span<const std::uint64_t> flagged,
                         float* cells) const {
    for (std::size_t r = 0; r < flagged.size(); ++r) {
      for (std::uint64_t bits = flagged[r]; bits != 0; bits &= bits - 1) {
        const auto lane = static_cast<std::size_t>(std::countr_zero(bits));
        if (strip_.first + lane >= targets_.exact.rows()) break;
        const double distance =
            SumTerms<Term::kSquaredGap>(sources_.exact[row + r].data(),
                              targets_.exact[strip_.first + lane].data(), strip_.dimension);
        cells[r * kVectors * kLanes + lane] = static_cast<float>(std::min(distance, 1e4) / -2);
      }
    }
  }

  Sources sources_;
  Targets targets_;
  Guard guard_;
  Strip<kVectors> strip_;
  float safe_row_offset_;  // rows nearer the origin than this need no check against the strip
};

void AddKernelSums(const Sources& sources, const Targets& targets, bool three_widths,
                   std::span<double> sums) {
  [[maybe_unused]] const FlushTinyToZero flush;
  const Guard guard(sources, targets, three_widths);
  ForEachStrip(targets.lanes, [&]<std::size_t kVectors>(const Strip<kVectors>& strip) {
    if (three_widths) {
      StripSums<true, kVectors>(sources, targets, guard, strip).AddTo(sums.data());
    } else {
      StripSums<false, kVectors>(sources, targets, guard, strip).AddTo(sums.data());
    }
  });
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(ExactSquaredDistance);
double ExactSquaredDistance(std::span<const double> left, std::span<const double> right) {
  return HWY_DYNAMIC_DISPATCH(ExactSquaredDistance)(left, right);
}

HWY_EXPORT(ExactManhattanDistance);
double ExactManhattanDistance(std::span<const double> left, std::span<const double> right) {
  return HWY_DYNAMIC_DISPATCH(ExactManhattanDistance)(left, right);
}

HWY_EXPORT(ExactDot);
double ExactDot(std::span<const double> left, std::span<const double> right) {
  return HWY_DYNAMIC_DISPATCH(ExactDot)(left, right);
}

HWY_EXPORT(AddKernelSums);
void AddKernelSums(const Sources& sources, const Targets& targets, bool three_widths,
                   std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(AddKernelSums)(sources, targets, three_widths, sums);
}

}  // namespace poolwise::simd
#endif
