// The learners of a regression see standardised targets, so that no unit is too large or too small.
#pragma once

#include <limits>
#include <span>
#include <vector>

#include "base/record.h"
#include "base/sequence.h"
#include "poolwise/table.h"

namespace poolwise {

// If no training target had some sign, then no prediction or bound has it.
struct TargetBounds {
  double operator()(double value) const { return std::clamp(value, low, high); }

  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

struct TargetScale {
  TargetScale() = default;
  // No target is missing. If `weights` is empty, they are equal.
  TargetScale(const Column& targets, std::vector<double> weights);
  explicit TargetScale(const Record& record);
  Record Save() const;

  double Standardize(double target) const {
    return deviation > 0 ? (target - mean) / deviation : 0;
  }
  std::vector<float> Standardize(const Column& targets) const;
  double Restore(double standard) const { return bounds(mean + deviation * standard); }

  double mean = 0;
  double deviation = 0;
  TargetBounds bounds;
};

// Numbers each row by its place among at most `count` bins of about equal size, which stand in for
// classes where rows are to be spread evenly. Equal targets share a bin.
Indices QuantileBins(std::span<const float> targets, std::size_t count);
// Returns the bins that folds are stratified by.
inline Indices StrataOf(std::span<const float> targets) { return QuantileBins(targets, 10); }

}  // namespace poolwise
