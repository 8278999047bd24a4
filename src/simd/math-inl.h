// Vector types and elementary functions, compiled once for each instruction set.
#if defined(POOLWISE_SIMD_MATH_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef POOLWISE_SIMD_MATH_INL_H_
#undef POOLWISE_SIMD_MATH_INL_H_
#else
#define POOLWISE_SIMD_MATH_INL_H_
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <array>
#include <numbers>
#include <type_traits>

#include "simd/points.h"
#include "simd/target.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, kGroup>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats kFloats;
inline constexpr std::size_t kLanes = hn::MaxLanes(kFloats);

HWY_INLINE Vector All(float value) { return hn::Set(kFloats, value); }
HWY_INLINE Vector Read(const float* first) { return hn::LoadU(kFloats, first); }
HWY_INLINE void Write(Vector values, float* first) { hn::StoreU(values, kFloats, first); }
HWY_INLINE float Total(Vector values) { return hn::GetLane(hn::SumOfLanes(kFloats, values)); }
HWY_INLINE float Smallest(Vector values) { return hn::GetLane(hn::MinOfLanes(kFloats, values)); }

// Combines the lanes within each run of `kSpan`, and gives all of them the result. The order is the
// same on every instruction set.
template <std::size_t kSpan, typename Combine>
HWY_INLINE Vector AcrossSpans(Vector values, Combine combine) {
  const hn::RebindToSigned<Floats> integers;
  HWY_UNROLL(4)
  for (std::size_t step = 1; step < kSpan; step *= 2) {
    const auto partners = hn::Xor(hn::Iota(integers, 0), hn::Set(integers, static_cast<int>(step)));
    values = combine(values, hn::TableLookupLanes(values, hn::IndicesFromVec(kFloats, partners)));
  }
  return values;
}

// Calls `body` with `width` as a compile-time constant if it is one of `kWidths`, and else with 0.
template <std::size_t... kWidths, typename Body>
HWY_INLINE void WithWidth(std::size_t width, Body body) {
  const bool listed =
      ((width == kWidths && (body(std::integral_constant<std::size_t, kWidths>()), true)) || ...);
  if (!listed) body(std::integral_constant<std::size_t, 0>());
}

template <std::size_t kCount>
HWY_INLINE void AddWidened(const std::array<float, kCount>& terms, double* HWY_RESTRICT sums) {
  const hn::CappedTag<double, kLanes> doubles;
  const hn::Rebind<float, decltype(doubles)> floats;
  for (std::size_t j = 0; j < kCount; j += hn::Lanes(doubles)) {
    const auto wide = hn::PromoteTo(doubles, hn::LoadU(floats, &terms[j]));
    hn::StoreU(hn::Add(wide, hn::LoadU(doubles, sums + j)), doubles, sums + j);
  }
}

// TakeWhole leaves the fraction in `x`, and returns the nearest whole number in the form that
// TimesPowerOfTwo takes.
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
HWY_INLINE Vector TakeWhole(Vector& x) {
  const Vector whole = hn::Round(x);
  x = hn::Sub(x, whole);
  return whole;
}

HWY_INLINE Vector TimesPowerOfTwo(Vector x, Vector whole) {
  return Vector{_mm512_scalef_ps(x.raw, whole.raw)};  // Highway 1.0 has no name for it
}
#else
HWY_INLINE Vector TakeWhole(Vector& x) {
  const Vector shift = All(0x1.8p23F);  // adding it rounds, and leaves the integer in the low bits
  x = hn::Max(x, All(-125));
  const Vector shifted = hn::Add(x, shift);
  x = hn::Sub(x, hn::Sub(shifted, shift));
  return shifted;
}

HWY_INLINE Vector TimesPowerOfTwo(Vector x, Vector shifted) {
  const hn::RebindToUnsigned<Floats> bits;
  const auto exponent = hn::ShiftLeft<23>(hn::BitCast(bits, shifted));
  return hn::BitCast(kFloats, hn::Add(hn::BitCast(bits, x), exponent));
}
#endif

// 2^x for finite x below 127, to a relative 2e-7 and exact at 0. The polynomial is the minimax fit
// on [-1/2, 1/2]. Several vectors go step by step together, so that none waits for its last result.
template <std::size_t kCount>
HWY_INLINE std::array<Vector, kCount> Exp2(std::array<Vector, kCount> x) {
  constexpr std::array kCoefficients = {0.00967151264F, 0.0555073374F, 0.240222421F, 0.693146978F,
                                        1.0F};
  std::array<Vector, kCount> whole;
  std::array<Vector, kCount> power;
  HWY_UNROLL(12)
  for (std::size_t i = 0; i < kCount; ++i) {
    whole[i] = TakeWhole(x[i]);
    power[i] = All(0.00132647291F);
  }
  HWY_UNROLL(5)
  for (const float coefficient : kCoefficients) {
    HWY_UNROLL(12)
    for (std::size_t i = 0; i < kCount; ++i)
      power[i] = hn::MulAdd(x[i], power[i], All(coefficient));
  }
  HWY_UNROLL(12)
  for (std::size_t i = 0; i < kCount; ++i) power[i] = TimesPowerOfTwo(power[i], whole[i]);
  return power;
}

HWY_INLINE Vector Exp2(Vector x) { return Exp2(std::array{x}).front(); }

// exp(-|x|).
HWY_INLINE Vector Decay(Vector x) {
  return Exp2(hn::Max(hn::Mul(hn::Abs(x), All(-std::numbers::log2e_v<float>)), All(-60)));
}

HWY_INLINE Vector Sigmoid(Vector x) {
  const Vector decay = Decay(x);
  return hn::Div(hn::IfThenElse(hn::Lt(x, All(0)), decay, All(1)), hn::Add(decay, All(1)));
}

HWY_INLINE Vector HyperbolicTangent(Vector x) {
  const Vector decay = Decay(hn::Add(x, x));
  return hn::CopySignToAbs(hn::Div(hn::Sub(All(1), decay), hn::Add(All(1), decay)), x);
}

// The log loss of log-odds `x` against the probability `target`.
HWY_INLINE Vector LogLoss(Vector x, Vector target) {
  return hn::Add(hn::Log1p(kFloats, Decay(x)), hn::NegMulAdd(target, x, hn::Max(x, All(0))));
}

// Treats numbers under 1e-38 as zero while it lives. Far pairs produce them all the time, and many
// processors take a hundred cycles over each.
class FlushTinyToZero {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSSE3
 public:
  FlushTinyToZero() { _mm_setcsr(saved_ | 0x8040U); }
  FlushTinyToZero(const FlushTinyToZero&) = delete;
  FlushTinyToZero& operator=(const FlushTinyToZero&) = delete;
  ~FlushTinyToZero() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
#endif
};

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
