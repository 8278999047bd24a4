#pragma once

#include <vector>

#include "base/matrix.h"

namespace poolwise {

// Holds the eigenvalues of a symmetric matrix, largest first, and a unit vector for each.
struct Eigenvectors {
  explicit Eigenvectors(const Matrix<double>& symmetric);

  std::vector<double> values;
  Matrix<double> vectors;  // Each row is one vector.
};

}  // namespace poolwise
