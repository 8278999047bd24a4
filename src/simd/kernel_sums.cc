#include "simd/kernel_sums.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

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
    for (; k + lanes <= size; k += lanes)
      even = AddTerms<kTerm>(doubles, left + k, right + k, even);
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
// pairs that are both far from the origin and close to each other, and those are redone in double:
// the pairs with D < (|x|^2 + |y|^2 - harmless) / 8.
struct Guard {
  Guard(const Sources& sources, const Targets& targets, bool three_widths) {
    constexpr std::size_t kTooFewToAverage = 64;
    if (!targets.separate && sources.rows.rows() * targets.lanes.size() <= kTooFewToAverage) return;
    // In units of the bandwidth. Three widths are seven times as steep at zero as one.
    const double harmless = (three_widths ? 4 : 16) / std::sqrt(targets.lanes.dimension());
    slope = 0.125F;
    margin = static_cast<float>(slope * harmless * kGaussianUnit / 2);
  }

  // A pair is redone if its exponent is above slope * (its two offsets) + margin. These defaults
  // redo every pair.
  float slope = 4;
  float margin = -1;
};

template <bool kThreeWidths, std::size_t kVectors>
class StripSums {
 public:
  StripSums(const Sources& sources, const Targets& targets, const Guard& guard,
            const Strip<kVectors>& strip)
      : sources_(sources), targets_(targets), slope_(guard.slope), strip_(strip) {
    for (std::size_t v = 0; v < kVectors; ++v) {
      const Vector limits = hn::MulAdd(All(slope_), strip.Offsets(v), All(guard.margin));
      Write(limits, &limits_[v * kLanes]);
      lowest_limit_ = std::min(lowest_limit_, Smallest(limits));
    }
  }

  // Sums a few tiles in float, then moves that into double, so rounding cannot build up.
  HWY_NOINLINE void AddTo(float farthest_offset, std::span<double> sums) const {
    constexpr std::size_t kRowsInFloat = 4 * kTileRows;
    // No exponent is above zero, so where no limit is below it there is nothing to check.
    const bool guarded = lowest_limit_ + slope_ * farthest_offset < 0;
    for (std::size_t row = 0; row < sources_.rows.rows(); row += kRowsInFloat) {
      alignas(64) std::array<float, kVectors * kLanes> partial{};
      const std::size_t end = std::min(sources_.rows.rows(), row + kRowsInFloat);
      guarded ? AddRun<true>(row, end, partial.data()) : AddRun<false>(row, end, partial.data());
      AddWidened(partial, &sums[strip_.first]);
    }
  }

 private:
  template <bool kGuarded>
  HWY_INLINE void AddRun(std::size_t row, std::size_t end, float* partial) const {
    for (; row + kTileRows <= end; row += kTileRows) AddTile<kGuarded, kTileRows>(row, partial);
    for (; row + 2 <= end; row += 2) AddTile<kGuarded, 2>(row, partial);
    if (row < end) AddTile<kGuarded, 1>(row, partial);
  }

  template <bool kGuarded, std::size_t kRows>
  HWY_INLINE void AddTile(std::size_t row, float* partial) const {
    Tile<kRows, kVectors> exponents;
    Multiply<Start::kBothOffsets>(sources_.rows[row].data(), sources_.rows.columns(), strip_,
                                  exponents);
    if (kGuarded && HWY_UNLIKELY(NeedsRedoing(row, exponents))) {
      Tile<kRows, kVectors> copy = exponents;  // whose address may leave the registers
      Redo(row, copy);
      exponents = copy;
    }
    // A narrow strip's three widths wait on long chains, unless all its vectors go side by side.
    constexpr std::size_t kTogether = kThreeWidths && kLanes < kGroup ? kVectors : 1;
    HWY_UNROLL(4)
    for (std::size_t v = 0; v < kVectors; v += kTogether) {
      std::array<Vector, kRows * kTogether> kernel;
      HWY_UNROLL(12)
      for (std::size_t i = 0; i < kernel.size(); ++i)
        kernel[i] = exponents[i / kTogether][v + i % kTogether];
      kernel = Exp2(kernel);
      HWY_UNROLL(2)
      for (std::size_t t = 0; t < kTogether; ++t) {
        Vector sum = All(0);
        HWY_UNROLL(6)
        for (std::size_t r = 0; r < kRows; ++r)
          sum =
              hn::MulAdd(All(sources_.weights[row + r]), AllWidths(kernel[r * kTogether + t]), sum);
        Write(hn::Add(sum, Read(partial + (v + t) * kLanes)), partial + (v + t) * kLanes);
      }
    }
  }

  static HWY_INLINE Vector AllWidths(Vector first) {
    if constexpr (!kThreeWidths) return first;
    const Vector second = hn::Mul(first, first);
    const Vector fourth = hn::Mul(second, second);
    const Vector eighth = hn::Mul(fourth, fourth);
    return hn::MulAdd(eighth, eighth, hn::Add(first, fourth));
  }

  HWY_INLINE Vector RowLimit(std::size_t row) const {
    return All(slope_ * sources_.rows[row].back());
  }

  template <std::size_t kRows>
  HWY_INLINE bool NeedsRedoing(std::size_t row, const Tile<kRows, kVectors>& exponents) const {
    std::array<Vector, kVectors> highest;
    HWY_UNROLL(6)
    for (std::size_t r = 0; r < kRows; ++r) {
      HWY_UNROLL(4)
      for (std::size_t v = 0; v < kVectors; ++v) {
        const Vector excess = hn::Sub(exponents[r][v], RowLimit(row + r));
        highest[v] = r == 0 ? excess : hn::Max(highest[v], excess);
      }
    }
    auto any = hn::Gt(highest[0], Read(limits_.data()));
    HWY_UNROLL(4)
    for (std::size_t v = 1; v < kVectors; ++v)
      any = hn::Or(any, hn::Gt(highest[v], Read(&limits_[v * kLanes])));
    return !hn::AllFalse(kFloats, any);
  }

  template <std::size_t kRows>
  HWY_NOINLINE void Redo(std::size_t row, Tile<kRows, kVectors>& exponents) const {
    // The pairs are listed first, so that only one loop has a length that is hard to predict.
    std::array<std::uint32_t, (kRows * kVectors + 1) * kLanes> pairs;
    const hn::RebindToUnsigned<Floats> integers;
    std::size_t count = 0;
    HWY_UNROLL(24)
    for (std::size_t i = 0; i < kRows * kVectors; ++i) {
      const Vector excess =
          hn::Sub(exponents[i / kVectors][i % kVectors], RowLimit(row + i / kVectors));
      const auto flagged =
          hn::RebindMask(integers, hn::Gt(excess, Read(&limits_[i % kVectors * kLanes])));
      hn::StoreU(hn::Compress(hn::Iota(integers, i * kLanes), flagged), integers, &pairs[count]);
      count += hn::CountTrue(integers, flagged);
    }
    auto* cells = reinterpret_cast<float*>(exponents.data());
    for (const std::uint32_t pair : std::span(pairs).first(count)) {
      const std::size_t target =
          std::min(strip_.first + pair % (kVectors * kLanes), targets_.exact.rows() - 1);
      const double distance =
          SumTerms<Term::kSquaredGap>(sources_.exact[row + pair / (kVectors * kLanes)].data(),
                                      targets_.exact[target].data(), strip_.dimension);
      cells[pair] = static_cast<float>(std::min(distance, 1e4) / -2);
    }
  }

  Sources sources_;
  Targets targets_;
  float slope_;
  Strip<kVectors> strip_;
  alignas(64) std::array<float, kVectors * kLanes> limits_{};
  float lowest_limit_ = std::numeric_limits<float>::max();
};

void AddKernelSums(const Sources& sources, const Targets& targets, bool three_widths,
                   std::span<double> sums) {
  [[maybe_unused]] const FlushTinyToZero flush;
  const Guard guard(sources, targets, three_widths);
  ForEachStrip(targets.lanes, [&]<std::size_t kVectors>(const Strip<kVectors>& strip) {
    if (three_widths) {
      StripSums<true, kVectors>(sources, targets, guard, strip)
          .AddTo(sources.farthest_offset, sums);
    } else {
      StripSums<false, kVectors>(sources, targets, guard, strip)
          .AddTo(sources.farthest_offset, sums);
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
