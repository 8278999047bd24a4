// Calibrates prediction sets by split conformal prediction, with the score of Sadinle, Lei and
// Wasserman (2019): a set has every class whose probability reaches a floor.
#pragma once

#include <span>
#include <vector>

#include "base/record.h"

namespace poolwise {

class SetCalibration {
 public:
  SetCalibration() = default;
  // Takes the probability that each held-out row was given for its own class. NaN is skipped.
  explicit SetCalibration(std::span<const float> own_class);
  explicit SetCalibration(const Record& record);
  Record Save() const;

  std::size_t rows() const { return rows_; }
  // Returns the floor that the true class of a further such row reaches with at least the chance
  // `coverage`, which is from 0.5 to 1. It is zero, for full sets, if the rows are too few for
  // that.
  double Floor(double coverage) const;
  static std::size_t RowsNeeded(double coverage);

  // A regression's row stands in as this figure, which falls as its error grows beside its spread.
  static float Conformity(double error, double spread);
  // Returns how many spreads an interval must reach to either side, to have this coverage.
  double Reach(double coverage) const { return 1 / Floor(coverage) - 1; }

 private:
  std::size_t Stride() const;

  std::size_t rows_ = 0;
  std::vector<float> lowest_;  // It has every `Stride()`-th of the lower half, in rising order.
};

}  // namespace poolwise
