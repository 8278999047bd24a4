#pragma once

#include <vector>

#include "adapt/dense.h"
#include "base/record.h"

namespace poolwise {

// Linear discriminant analysis on Gaussian kernel values at a few hundred landmarks (Mika et al.
// 1999). It is the model of aligned rows. It trains in milliseconds, so each of a pool's
// trials can have one of its own.
class KernelDiscriminant {
 public:
  KernelDiscriminant() = default;
  explicit KernelDiscriminant(const LabelledPoints& data);
  KernelDiscriminant(const Record& record, std::size_t classes, std::size_t width);
  Record Save() const;

  // Multiplies each class's prior probability by its factor.
  void Reweight(std::span<const double> factors);
  Probabilities Predict(const Points& points) const;

 private:
  Matrix<float> Features(const Points& points) const;

  Points landmarks_;
  float gamma_ = 1;
  Matrix<float> weights_;  // It has a row for each class, and a column for each landmark.
  std::vector<float> biases_;
};

}  // namespace poolwise
