#include "simd/svm_steps.h"

#include <array>
#include <limits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/svm_steps.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// Tracks each lane's largest value and where it was. Ties go to the first row on every target.
class Leader {
 public:
  HWY_INLINE Leader()
      : value_(All(std::numeric_limits<float>::lowest())),
        row_(All(0)),
        next_(hn::Iota(kFloats, 0)) {}

  HWY_INLINE void Offer(Vector values) {
    row_ = hn::IfThenElse(hn::Gt(values, value_), next_, row_);
    value_ = hn::Max(value_, values);
    next_ = hn::Add(next_, All(kLanes));
  }
  HWY_INLINE Choice Result() const {
    const Vector best = hn::MaxOfLanes(kFloats, value_);
    const float row = Smallest(hn::IfThenElse(hn::Eq(value_, best), row_, next_));
    return {static_cast<std::size_t>(row), hn::GetLane(best)};
  }

 private:
  Vector value_;
  Vector row_;
  Vector next_;
};

HWY_INLINE Vector Gaussian(Vector distance, float gamma) {
  return Exp2(hn::Max(hn::Mul(distance, All(-gamma * std::numbers::log2e_v<float>)), All(-60)));
}

void DistancesToKernel(float gamma, std::span<float> row) {
  for (std::size_t i = 0; i < row.size(); i += kLanes) {
    const Vector distance = Read(&row[i]);
    Write(gamma > 0 ? Gaussian(distance, gamma) : hn::NegMulAdd(distance, All(0.5F), All(1)),
          &row[i]);
  }
}

Choice StepAndChooseFirst(float step, const float* first, const float* second,
                          std::span<const float> barriers, std::span<float> residuals) {
  Leader leader;
  for (std::size_t i = 0; i < residuals.size(); i += kLanes) {
    const Vector change = hn::Sub(Read(first + i), Read(second + i));
    const Vector residual = hn::NegMulAdd(All(step), change, Read(&residuals[i]));
    Write(residual, &residuals[i]);
    leader.Offer(hn::Add(residual, Read(&barriers[i])));
  }
  return leader.Result();
}

Choice ChooseSecond(float highest, const float* kernel_row, std::span<const float> barriers,
                    std::span<const float> residuals) {
  Leader leader;
  Vector lowest = All(std::numeric_limits<float>::max());
  for (std::size_t i = 0; i < residuals.size(); i += kLanes) {
    const Vector residual = hn::Add(Read(&residuals[i]), Read(&barriers[i]));
    lowest = hn::Min(lowest, residual);
    const Vector gap = hn::Max(hn::Sub(All(highest), residual), All(0));
    const Vector curvature = hn::Max(hn::Sub(All(1), Read(kernel_row + i)), All(1e-9F));
    leader.Offer(hn::Mul(hn::Mul(gap, gap), hn::ApproximateReciprocal(curvature)));
  }
  return {leader.Result().row, Smallest(lowest)};
}

template <std::size_t kVectors>
HWY_INLINE void AddTerm(const float* distances, float gamma,
                        std::span<const Coefficient> coefficients, float* scores,
                        std::size_t stride) {
  std::array<Vector, kVectors> kernel;
  for (std::size_t v = 0; v < kVectors; ++v) {
    kernel[v] = Gaussian(Read(distances + v * kLanes), gamma);
  }
  for (const Coefficient coefficient : coefficients) {
    float* out = scores + coefficient.output * stride;
    for (std::size_t v = 0; v < kVectors; ++v) {
      Write(hn::MulAdd(All(coefficient.value), kernel[v], Read(out + v * kLanes)),
            out + v * kLanes);
    }
  }
}

void AddKernelTerms(MatrixView<const float> distances, std::size_t first_vector,
                    std::span<const KernelTerm> terms, std::span<const Coefficient> coefficients,
                    MatrixView<float> scores) {
  const std::size_t width = scores.columns();
  for (const KernelTerm& term : terms) {
    const float* row = distances[term.vector - first_vector].data();
    const auto own = coefficients.subspan(term.begin, term.end - term.begin);
    std::size_t i = 0;
    for (; i + 4 * kLanes <= width; i += 4 * kLanes) {
      AddTerm<4>(row + i, term.gamma, own, scores.data() + i, width);
    }
    for (; i < width; i += kLanes) AddTerm<1>(row + i, term.gamma, own, scores.data() + i, width);
  }
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(DistancesToKernel);
void DistancesToKernel(float gamma, std::span<float> row) {
  HWY_DYNAMIC_DISPATCH(DistancesToKernel)(gamma, row);
}

HWY_EXPORT(StepAndChooseFirst);
Choice StepAndChooseFirst(float step, const float* first, const float* second,
                          std::span<const float> barriers, std::span<float> residuals) {
  return HWY_DYNAMIC_DISPATCH(StepAndChooseFirst)(step, first, second, barriers, residuals);
}

HWY_EXPORT(ChooseSecond);
Choice ChooseSecond(float highest, const float* kernel_row, std::span<const float> barriers,
                    std::span<const float> residuals) {
  return HWY_DYNAMIC_DISPATCH(ChooseSecond)(highest, kernel_row, barriers, residuals);
}

HWY_EXPORT(AddKernelTerms);
void AddKernelTerms(MatrixView<const float> distances, std::size_t first_vector,
                    std::span<const KernelTerm> terms, std::span<const Coefficient> coefficients,
                    MatrixView<float> scores) {
  HWY_DYNAMIC_DISPATCH(AddKernelTerms)(distances, first_vector, terms, coefficients, scores);
}

}  // namespace poolwise::simd
#endif
