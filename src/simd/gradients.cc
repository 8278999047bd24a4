#include "simd/gradients.h"

#include <algorithm>
#include <bit>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/gradients.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// A row that is confidently wrong has next to no curvature, which would allow an endless step.
inline constexpr float kMinCurvature = 1e-6F;

// One vector of a softmax: part of a row, or several short rows. Padding has the weight zero.
struct SoftmaxLanes {
  std::size_t first;  // This is the place of the first lane among the scores.
  Vector gap;         // This is how far each score lies below its row's largest.
  Vector power;
  Vector sum;     // This is the sum of each row's powers.
  Vector target;  // This is 1 in the lane of the row's own class.
  Vector weight;
};

// `kSpan` is how many lanes of a vector belong to one row.
template <std::size_t kSpan, typename Visit>
HWY_INLINE void VisitSoftmaxBy(const ScoredRows& rows, std::size_t classes, float sharpness,
                               Visit visit) {
  const std::size_t width = rows.scores.columns();
  const std::size_t used = RoundUp(classes, kSpan);
  const hn::RebindToSigned<Floats> integers;
  const auto lanes = hn::Iota(integers, 0);
  const Vector first_labels = hn::ConvertTo(kFloats, hn::And(lanes, hn::Set(integers, kSpan - 1)));
  const auto row_in_vector = hn::ShiftRight<std::countr_zero(kSpan)>(lanes);
  const auto labels = [&](std::size_t k)
                          HWY_ATTR { return hn::Add(first_labels, All(static_cast<float>(k))); };
  const auto real = [&](std::size_t k)
                        HWY_ATTR { return hn::Lt(labels(k), All(static_cast<float>(classes))); };
  for (std::size_t row = 0; row < rows.scores.rows(); row += kLanes / kSpan) {
    const float* scores = rows.scores.data() + row * width;
    Vector top = All(std::numeric_limits<float>::lowest());
    for (std::size_t k = 0; k < used; k += kLanes)
      top = hn::Max(top, hn::IfThenElse(real(k), Read(scores + k), top));
    top = AcrossSpans<kSpan>(top, [](Vector a, Vector b) HWY_ATTR { return hn::Max(a, b); });
    const auto gap = [&](std::size_t k) HWY_ATTR {
      return hn::Mul(hn::Sub(top, Read(scores + k)), All(sharpness));
    };
    const Vector first_power = hn::IfThenElseZero(real(0), Decay(gap(0)));
    Vector sum = first_power;
    for (std::size_t k = kLanes; k < used; k += kLanes)
      sum = hn::Add(sum, hn::IfThenElseZero(real(k), Decay(gap(k))));
    sum = AcrossSpans<kSpan>(sum, [](Vector a, Vector b) HWY_ATTR { return hn::Add(a, b); });

    const auto own = hn::IndicesFromVec(
        kFloats, hn::Add(row_in_vector, hn::Set(integers, static_cast<int>(row % kLanes))));
    const Vector target = hn::TableLookupLanes(Read(rows.targets + row - row % kLanes), own);
    const Vector weight = hn::TableLookupLanes(Read(rows.weights + row - row % kLanes), own);
    for (std::size_t k = 0; k < used; k += kLanes) {
      visit(SoftmaxLanes{row * width + k, gap(k), k == 0 ? first_power : Decay(gap(k)), sum,
                         hn::IfThenElseZero(hn::Eq(labels(k), target), All(1)),
                         hn::IfThenElseZero(real(k), weight)});
    }
  }
}

template <typename Visit>
HWY_INLINE void VisitSoftmax(const ScoredRows& rows, std::size_t classes, float sharpness,
                             Visit visit) {
  WithWidth<4, 8>(rows.scores.columns(), [&](auto fixed) HWY_ATTR {
    VisitSoftmaxBy<std::min(fixed == 0 ? kGroup : fixed, kLanes)>(rows, classes, sharpness, visit);
  });
}

HWY_INLINE void WriteDerivatives(Vector probability, Vector target, Vector weight, float* pairs) {
  const Vector curvature =
      hn::Max(hn::Mul(probability, hn::Sub(All(1), probability)), All(kMinCurvature));
  hn::StoreInterleaved2(hn::Mul(weight, curvature), hn::Mul(weight, hn::Sub(target, probability)),
                        kFloats, pairs);
}

void DifferentiateLogLoss(const ScoredRows& rows, std::size_t classes,
                          MatrixView<float> derivatives) {
  float* out = derivatives.data();
  if (classes > 2) {
    VisitSoftmax(rows, classes, 1, [out](const SoftmaxLanes& own) HWY_ATTR {
      WriteDerivatives(hn::Div(own.power, own.sum), own.target, own.weight, out + 2 * own.first);
    });
    return;
  }
  const auto [scores, targets, weights] = rows;
  for (std::size_t row = 0; row < scores.rows(); row += kLanes)
    WriteDerivatives(Sigmoid(Read(scores.data() + row)), Read(targets + row), Read(weights + row),
                     out + 2 * row);
}

double SumLogLoss(const ScoredRows& rows, std::size_t classes, float sharpness) {
  std::array<double, kLanes> sums{};
  const auto add = [&](Vector losses) HWY_ATTR {
    std::array<float, kLanes> terms;
    Write(losses, terms.data());
    AddWidened(terms, sums.data());
  };
  if (classes > 2) {
    VisitSoftmax(rows, classes, sharpness, [&](const SoftmaxLanes& own) HWY_ATTR {
      add(hn::Mul(hn::Mul(own.target, own.weight), hn::Add(own.gap, hn::Log(kFloats, own.sum))));
    });
    return Sum(sums);
  }
  for (std::size_t row = 0; row < rows.scores.rows(); row += kLanes) {
    const Vector odds = hn::Mul(Read(rows.scores.data() + row), All(sharpness));
    add(hn::Mul(LogLoss(odds, Read(rows.targets + row)), Read(rows.weights + row)));
  }
  return Sum(sums);
}

double SumSizes(MatrixView<const float> derivatives, float* sizes) {
  const float* cells = derivatives.data();
  WithWidth<2, 8, 16>(derivatives.columns(), [=](auto fixed) HWY_ATTR {
    if constexpr (fixed == 2) {
      for (std::size_t row = 0; row < derivatives.rows(); row += kLanes) {
        Vector hessian;
        Vector gradient;
        hn::LoadInterleaved2(kFloats, cells + 2 * row, hessian, gradient);
        Write(hn::Add(hessian, hn::Abs(gradient)), sizes + row);
      }
    } else {
      const std::size_t width = fixed == 0 ? derivatives.columns() : fixed;
      const hn::CappedTag<float, fixed == 0 ? kGroup : fixed> floats;
      for (std::size_t row = 0; row < derivatives.rows(); ++row) {
        auto sum = hn::Zero(floats);
        for (std::size_t k = 0; k < width; k += hn::Lanes(floats))
          sum = hn::Add(sum, hn::Abs(hn::LoadU(floats, cells + row * width + k)));
        sizes[row] = hn::GetLane(hn::SumOfLanes(floats, sum));
      }
    }
  });
  Vector total = All(0);
  for (std::size_t row = 0; row < derivatives.rows(); row += kLanes)
    total = hn::Add(total, Read(sizes + row));
  return Total(total);
}

std::size_t DrawRows(std::span<const float> sizes, const float* draws, float threshold,
                     std::uint32_t first_row, std::uint32_t* drawn) {
  const hn::RebindToUnsigned<Floats> numbers;
  auto rows = hn::Iota(numbers, first_row);
  std::size_t count = 0;
  for (std::size_t i = 0; i < sizes.size(); i += kLanes) {
    const auto taken =
        hn::RebindMask(numbers, hn::Gt(Read(&sizes[i]), hn::Mul(Read(draws + i), All(threshold))));
    hn::StoreU(hn::Compress(rows, taken), numbers, drawn + count);
    count += hn::CountTrue(numbers, taken);
    rows = hn::Add(rows, hn::Set(numbers, kLanes));
  }
  return count;
}

void Quantize(MatrixView<const float> derivatives, const float* sizes,
              std::span<const std::uint32_t> rows, const Quantization& how, GradientPair* pairs) {
  WithWidth<1, 4>(how.channels, [=](auto fixed) HWY_ATTR {
    constexpr std::size_t kWidth = 2 * (fixed == 0 ? kMaxChannels : fixed);
    const hn::CappedTag<float, kWidth> floats;
    const hn::RebindToSigned<decltype(floats)> integers;
    std::int32_t* out = &pairs->hessian;
    std::array<float, kWidth> sketch;
    for (const std::uint32_t row : rows) {
      const float* own = derivatives.data() + row * derivatives.columns();
      if (!how.targets.empty()) {
        sketch.fill(0);
        for (std::size_t k = 0; k < how.targets.size(); ++k) {
          sketch[2 * how.targets[k]] += own[2 * k];
          sketch[2 * how.targets[k] + 1] += how.signs[k] * own[2 * k + 1];
        }
        own = sketch.data();
      }
      const auto factor = hn::Set(floats, how.scale * std::max(how.threshold / sizes[row], 1.0F));
      for (std::size_t k = 0; k < kWidth; k += hn::Lanes(floats))
        hn::StoreU(hn::NearestInt(hn::Mul(hn::LoadU(floats, own + k), factor)), integers, out + k);
      out += kWidth;
    }
  });
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(DifferentiateLogLoss);
void DifferentiateLogLoss(const ScoredRows& rows, std::size_t classes,
                          MatrixView<float> derivatives) {
  HWY_DYNAMIC_DISPATCH(DifferentiateLogLoss)(rows, classes, derivatives);
}

HWY_EXPORT(SumLogLoss);
double SumLogLoss(const ScoredRows& rows, std::size_t classes, float sharpness) {
  return HWY_DYNAMIC_DISPATCH(SumLogLoss)(rows, classes, sharpness);
}

HWY_EXPORT(SumSizes);
double SumSizes(MatrixView<const float> derivatives, float* sizes) {
  return HWY_DYNAMIC_DISPATCH(SumSizes)(derivatives, sizes);
}

HWY_EXPORT(DrawRows);
std::size_t DrawRows(std::span<const float> sizes, const float* draws, float threshold,
                     std::uint32_t first_row, std::uint32_t* drawn) {
  return HWY_DYNAMIC_DISPATCH(DrawRows)(sizes, draws, threshold, first_row, drawn);
}

HWY_EXPORT(Quantize);
void Quantize(MatrixView<const float> derivatives, const float* sizes,
              std::span<const std::uint32_t> rows, const Quantization& how, GradientPair* pairs) {
  HWY_DYNAMIC_DISPATCH(Quantize)(derivatives, sizes, rows, how, pairs);
}

}  // namespace poolwise::simd
#endif
