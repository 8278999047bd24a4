// The tile with its results stored. `out` has a row for each of `rows` and at least
// `lanes.padded()` columns.
#pragma once

#include <span>

#include "base/matrix.h"
#include "simd/points.h"

namespace poolwise::simd {

// Squared distances, in plain float, from rows of RowPoints.
void SquaredDistances(MatrixView<const float> rows, const LanePoints& lanes, MatrixView<float> out);

// w.x + b for each row (w, b) of `weights`.
void Affine(MatrixView<const float> weights, const LanePoints& lanes, MatrixView<float> out);

// Dot products with the leading cells of each of `rows`.
void Products(MatrixView<const float> rows, const LanePoints& lanes, MatrixView<float> out);

// These take padded arrays.
float Dot(std::span<const float> left, std::span<const float> right);
void AddScaled(float factor, std::span<const float> source, std::span<float> target);

}  // namespace poolwise::simd
