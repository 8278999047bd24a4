// Projecting embeddings on shared landmarks gives a lower bound on MMD^2.
#pragma once

#include <span>
#include <vector>

#include "base/record.h"
#include "mmd/engine.h"

namespace poolwise {

// A projection is an embedding's coordinates in an orthonormal basis of the landmarks' span.
struct Projection {
  AlignedVector<float> coordinates;  // They are padded for the SIMD loops.
  // Rounding in the kernel sums can have moved a dot product with it by at most this much.
  double slack = 0;
};

class Landmarks {
 public:
  // Spreads `count` landmarks over `sample` by k-means. Any choice gives a true bound, and a good
  // one gives a tight bound.
  Landmarks(const KernelEngine& engine, const Matrix<double>& sample, std::size_t count,
            const Context& context);
  Landmarks(const Record& record, std::size_t dimension);
  Landmarks(const Landmarks&) = delete;
  Landmarks& operator=(const Landmarks&) = delete;
  ~Landmarks() = default;
  Record Save() const;

  std::size_t size() const { return points_.rows(); }
  const TargetSet& targets() const { return targets_; }
  // Projects the embedding that has `values` at the landmarks.
  Projection Project(std::span<const double> values) const;

 private:
  Matrix<double> points_;
  TargetSet targets_;
  Matrix<double> whitening_;  // It is the inverse Cholesky factor of their Gram matrix.
  Matrix<double> transposed_;
};

// Bounds the length of the part of an embedding that lies outside the landmarks' span. `self` is
// the squared length of the whole embedding.
double ResidualBound(const Projection& projection, double self);

}  // namespace poolwise
