// A lower bound on MMD^2 from the embeddings' projections on shared landmarks.
#pragma once

#include <span>
#include <vector>

#include "base/record.h"
#include "mmd/engine.h"

namespace poolwise {

// An embedding in an orthonormal basis of the landmarks' span.
struct Projection {
  AlignedVector<float> coordinates;  // padded
  // The most that rounding in the kernel sums can have moved a dot product with it.
  double slack = 0;
};

class Landmarks {
 public:
  // Spreads `count` of them over `sample` by k-means. Any choice gives a true bound; a good one
  // gives a tight bound.
  Landmarks(const KernelEngine& engine, const Matrix<double>& sample, std::size_t count,
            const Context& context);
  Landmarks(const Record& record, std::size_t dimension);
  Landmarks(const Landmarks&) = delete;
  Landmarks& operator=(const Landmarks&) = delete;
  ~Landmarks() = default;
  Record Save() const;

  std::size_t size() const { return points_.rows(); }
  const TargetSet& targets() const { return targets_; }
  // From an embedding's values at the landmarks.
  Projection Project(std::span<const double> values) const;

 private:
  Matrix<double> points_;
  TargetSet targets_;
  Matrix<double> whitening_;  // the inverse Cholesky factor of their Gram matrix
  Matrix<double> transposed_;
};

// The longest that the part of an embedding outside the landmarks' span can be.
double ResidualBound(const Projection& projection, double self);

}  // namespace poolwise
