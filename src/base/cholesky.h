// The little dense algebra that poolwise needs. Only this file's source sees Eigen.
#pragma once

#include <span>

#include "base/matrix.h"

namespace poolwise {

// Factors a symmetric matrix, of which only the lower triangle is read, as L L'.
class Cholesky {
 public:
  // Adds `ridge` to the diagonal, and ten times more for as long as rounding leaves the matrix
  // indefinite. `ridge` is positive.
  Cholesky(const Matrix<double>& matrix, double ridge);

  // Replaces `vector` by the solution of (L L') x = vector.
  void Solve(std::span<double> vector) const;
  double LogDeterminant() const;
  // The inverse of L.
  Matrix<double> InverseFactor() const;

 private:
  Matrix<double> factor_;
};

}  // namespace poolwise
