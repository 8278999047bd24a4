// A regression has a second, small model, which says how large each row's error is likely to be.
// Intervals are multiples of that spread, as in Papadopoulos, Gammerman and Vovk (2008).
#pragma once

#include <span>

#include "model/parts.h"

namespace poolwise {

// Holds some rows after the steps, and their standardised outputs from fits that held them out.
struct HeldOutTargets {
  const Table& features;
  std::span<const float> outputs;  // It is NaN for a row that was never held out.
  std::span<const float> targets;
  std::span<const float> weights;
};

// Sets the model's `spread` and `sets`.
void FitSpread(const HeldOutTargets& rows, const TrainOptions& options, Model::Parts& model,
               const Context& context);

// Returns the spread of each of the model's `values` for `batch`.
std::vector<double> PredictSpreads(const Model::Parts& model, const Table& batch,
                                   std::span<const double> values, const Context& context);

// Gives each row the interval that reaches this many spreads to either side.
void SetIntervals(double reach, TargetBounds bounds, Predictions& predictions);

}  // namespace poolwise
