// The inner loops of SVM training and prediction. Every array is padded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/matrix.h"

namespace poolwise::simd {

struct Choice {
  std::size_t row;
  float value;
};

// Turns squared distances into exp(-gamma D), or for gamma = 0 into 1 - D / 2. An SVM cannot tell
// the latter from the linear kernel, and both have ones on the diagonal.
void DistancesToKernel(float gamma, std::span<float> row);

// Subtracts step * (first - second) from `residuals`, and returns the largest residual + barrier.
Choice StepAndChooseFirst(float step, const float* first, const float* second,
                          std::span<const float> barriers, std::span<float> residuals);

// The partner of a row with residual `highest` that gains most (Fan, Chen and Lin 2005), and the
// lowest residual + barrier.
Choice ChooseSecond(float highest, const float* kernel_row, std::span<const float> barriers,
                    std::span<const float> residuals);

// One support vector at one width, and the range of its coefficients.
struct KernelTerm {
  std::uint32_t vector;
  float gamma;
  std::uint32_t begin;
  std::uint32_t end;
};
struct Coefficient {
  std::uint32_t output;
  float value;
};

// Adds coefficient * exp(-gamma D) to the outputs' rows of `scores`. The first row of `distances`
// belongs to support vector `first_vector`.
void AddKernelTerms(MatrixView<const float> distances, std::size_t first_vector,
                    std::span<const KernelTerm> terms, std::span<const Coefficient> coefficients,
                    MatrixView<float> scores);

}  // namespace poolwise::simd
