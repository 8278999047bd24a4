// Class probabilities for many rows at once: a row for each class, a padded column for each input.
#pragma once

#include <cstdint>
#include <span>

#include "base/matrix.h"

namespace poolwise::simd {

// From the probability that the first class of each pair (0,1), (0,2), ..., (1,2), ... wins, by
// the second method of Wu, Lin and Weng (2004), solved directly.
void CouplePairs(MatrixView<const float> pairs, MatrixView<float> classes);

// Softmax down each column, in place.
void Softmax(MatrixView<float> classes);

// Adds row picks[i] of `table` to row i of `sums`. Neither needs padding.
void AddRows(MatrixView<const float> table, std::span<const std::uint32_t> picks,
             MatrixView<float> sums);

// Replaces each value by exp(-|value|).
void Decays(std::span<float> values);

// Replaces each value by log(value + floor).
void LogWithFloor(float floor, std::span<float> values);

}  // namespace poolwise::simd
