// Evaluates kernel mean embeddings without a kernel matrix.
#pragma once

#include <span>
#include <vector>

#include "base/context.h"
#include "base/matrix.h"
#include "base/random.h"
#include "poolwise/mmd.h"
#include "simd/points.h"

namespace poolwise {

// A source set has weighted points to sum over. It views its points and does not own them.
struct SourceSet {
  SourceSet() = default;
  // The weights are used as they are, and are not negative.
  SourceSet(MatrixView<const double> points, std::span<const double> weights);
  // Every point has `weight`.
  SourceSet(MatrixView<const double> points, double weight);
  // The points get equal weights that sum to 1.
  explicit SourceSet(MatrixView<const double> points);

  std::size_t size() const { return points.rows(); }
  double weight(std::size_t i) const { return scale * relative[i]; }

  MatrixView<const double> points;
  simd::RowPoints rows;
  // The weights are divided by the largest, so that equal ones lose no precision as floats.
  std::vector<float> relative;
  double scale = 0;
};

// A target set has points at which embeddings are evaluated many times. It does not own them.
struct TargetSet {
  TargetSet() = default;
  // With `separate`, each row's result is the same to the last bit whichever rows come with it.
  explicit TargetSet(MatrixView<const double> points, bool separate = false)
      : points(points), lanes(points), separate(separate) {}

  MatrixView<const double> points;
  simd::LanePoints lanes;
  bool separate = false;
};

// A self term is the squared length of an embedding, with the parts that an estimator may take out.
struct SelfTerm {
  // Throws DataError if there is only one row.
  double Unbiased() const;
  // Estimates the self term of `rows` equally weighted rows, of which this set is a sample or the
  // whole.
  SelfTerm For(std::size_t rows) const;

  double biased = 0;
  double diagonal = 0;         // It is the sum of w^2 k(x, x).
  double squared_weights = 0;  // It is the sum of w^2.
};

// Evaluates a kernel whose gamma is settled. Its points are encoded rows times `unit()`.
class KernelEngine {
 public:
  KernelEngine() = default;
  KernelEngine(Kernel kernel, double gamma);

  const Kernel& kernel() const { return kernel_; }
  double gamma() const { return gamma_; }
  double unit() const;
  bool gaussian() const { return kernel_.type == Kernel::Type::kGaussian; }
  bool polynomial() const {
    return kernel_.type == Kernel::Type::kPolynomial || kernel_.type == Kernel::Type::kLinear;
  }
  // A bounded kernel's values are from 0 to 1, and are 1 between equal points.
  bool bounded() const { return gaussian() || kernel_.type == Kernel::Type::kLaplacian; }
  // The Gaussian kernel is the mean of exp(-rate * squared distance) over these rates.
  std::vector<double> Rates() const;

  // Evaluates the kernel for one pair, in double precision.
  double Evaluate(std::span<const double> x, std::span<const double> y) const;
  // Returns sum_i w_i k(source_i, target) for each target.
  std::vector<double> Means(const SourceSet& sources, const TargetSet& targets,
                            const Context& context) const;
  std::vector<double> Means(const SourceSet& sources, MatrixView<const double> targets,
                            const Context& context) const;
  SelfTerm Self(const SourceSet& set, const Context& context) const;
  // Computes every field of the self term except `biased`.
  SelfTerm Diagonal(const SourceSet& set) const;
  // Estimates the mean kernel value in linear time, from random pairs of a row of each set. If one
  // set is given twice, no row is paired with itself.
  double SampledMean(const SourceSet& first, const SourceSet& second, Random random) const;

  // Estimates the work roughly, to decide whether it is worth a thread.
  double Operations(std::size_t pairs, std::size_t dimension) const;

 private:
  // Adds the sums over sources `begin` to `end`.
  void AddSums(const SourceSet& sources, std::size_t begin, std::size_t end,
               const TargetSet& targets, std::span<double> sums, const Context& context) const;
  double Factor(const SourceSet& sources) const;

  Kernel kernel_;
  double gamma_ = 1;
};

}  // namespace poolwise
