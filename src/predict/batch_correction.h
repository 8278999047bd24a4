#pragma once

#include "predict/fit.h"

namespace poolwise {

// Applies a pool's learned corrections to the rows of one batch. It turns tables and named classes
// into the points and columns that an `Adapter` works on.
class BatchCorrection {
 public:
  // `rows` are the batch or a sample of it, and `blended` is the blend's answer for them. Throws
  // FileError unless the fit has an adapter.
  BatchCorrection(FitPtr fit, const Table& rows, const Predictions& blended, double strength);

  // Corrects the blend's probabilities for any rows of the batch. The columns are the classes of
  // `blended`. A class that no sample has keeps its probability.
  void Apply(const Table& rows, MatrixView<double> probabilities, const Context& context) const;

 private:
  Probabilities Select(MatrixView<const double> probabilities) const;

  FitPtr fit_;
  Indices columns_;  // These are the places of the adapter's classes.
  Correction correction_;
};

}  // namespace poolwise
