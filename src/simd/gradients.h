// The loops over all rows that each round of boosting makes.
//
// Scores have a row for each input, `ScoreWidth` wide. Derivatives are twice as wide: the loss's
// Hessian and its negative gradient for the first output, then for the second, and so on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "base/matrix.h"
#include "simd/histogram.h"

namespace poolwise::simd {

// Rows with their targets and weights. Each array has room for a multiple of kGroup rows, and the
// weights are zero there.
struct ScoredRows {
  MatrixView<const float> scores;
  const float* targets;
  const float* weights;
};

// Differentiates the log loss. Two classes have one score, the log-odds of the second.
void DifferentiateLogLoss(const ScoredRows& rows, std::size_t classes,
                          MatrixView<float> derivatives);

// Returns the weighted sum of the log loss, with the scores multiplied by `sharpness`.
double SumLogLoss(const ScoredRows& rows, std::size_t classes, float sharpness);

// Writes the sum of the sizes of each row's derivatives, and returns the sum of those.
double SumSizes(MatrixView<const float> derivatives, float* sizes);

// Writes the numbers of the rows whose size exceeds `threshold` times their draw, counted from
// `first_row`, and returns how many there are. All arrays are padded to a multiple of kGroup.
std::size_t DrawRows(std::span<const float> sizes, const float* draws, float threshold,
                     std::uint32_t first_row, std::uint32_t* drawn);

// How the derivatives of drawn rows become whole numbers.
struct Quantization {
  // A row smaller than this was drawn by chance, and is scaled up to stand for those that were not.
  float threshold;
  float scale;
  std::size_t channels;
  // If there are more outputs than channels, output k is added to channel targets[k], with the sign
  // signs[k] on its gradient.
  std::span<const std::uint32_t> targets;
  std::span<const float> signs;
};

void Quantize(MatrixView<const float> derivatives, const float* sizes,
              std::span<const std::uint32_t> rows, const Quantization& how, GradientPair* pairs);

}  // namespace poolwise::simd
