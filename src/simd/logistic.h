// Log loss and the layers of a small network. Every array is padded, with zero weights.
#pragma once

#include <span>

#include "base/matrix.h"

namespace poolwise::simd {

// Returns the weighted log loss of `log_odds`, and writes its derivative by each.
double LogLossAndSlopes(std::span<const float> log_odds, std::span<const float> targets,
                        std::span<const float> weights, std::span<float> slopes);

// The weighted log loss of slope * score + offset, with its gradient and Hessian in those two.
struct SigmoidFit {
  double loss;
  double by_slope;
  double by_offset;
  double by_slope_slope;
  double by_slope_offset;
  double by_offset_offset;
};
SigmoidFit MeasureSigmoid(float slope, float offset, std::span<const float> scores,
                          std::span<const float> targets, std::span<const float> weights);

// Replaces each score by sigmoid(slope * score + offset).
void ApplySigmoid(float slope, float offset, std::span<float> scores);

// Applies tanh to `hidden`, a row for each unit, and writes their sum under `output`: a weight for
// each unit, then the bias.
void ActivateAndSum(std::span<const float> output, MatrixView<float> hidden,
                    std::span<float> log_odds);

// The reverse. Writes the gradient by `output`, and turns the activations in `hidden` into the
// derivatives by the units' inputs.
void Backpropagate(std::span<const float> output, std::span<const float> slopes,
                   MatrixView<float> hidden, std::span<float> output_gradient);

}  // namespace poolwise::simd
