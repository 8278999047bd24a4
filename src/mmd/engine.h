// Kernel mean embeddings, evaluated without a kernel matrix.
#pragma once

#include <span>
#include <vector>

#include "base/context.h"
#include "base/matrix.h"
#include "base/random.h"
#include "poolwise/mmd.h"
#include "simd/points.h"

namespace poolwise {

// Weighted points to sum over. Views its points and does not own them.
struct SourceSet {
  SourceSet() = default;
  // The weights are used as they are, and are not negative.
  SourceSet(MatrixView<const double> points, std::span<const double> weights);
  // Every point has `weight`.
  SourceSet(MatrixView<const double> points, double weight);
  // Equal weights that sum to 1.
  explicit SourceSet(MatrixView<const double> points);

  std::size_t size() const { return points.rows(); }
  double weight(std::size_t i) const { return scale * relative[i]; }

  MatrixView<const double> points;
  simd::RowPoints rows;
  // Over the largest weight, so that equal weights lose nothing to float.
  std::vector<float> relative;
  double scale = 0;
};

// Points at which embeddings are evaluated again and again. Views its points.
struct TargetSet {
  TargetSet() = default;
  // Rows that may come in any pieces are `separate`: each gets the same bits whatever the others.
  explicit TargetSet(MatrixView<const double> points, bool separate = false)
      : points(points), lanes(points), separate(separate) {}

  MatrixView<const double> points;
  simd::LanePoints lanes;
  bool separate = false;
};

// The squared length of an embedding, and the parts of it that an estimator may take out.
struct SelfTerm {
  // Throws DataError if there is only one row.
  double Unbiased() const;
  // The estimate for `rows` equally weighted rows, of which this set is a sample or the whole.
  SelfTerm For(std::size_t rows) const;

  double biased = 0;
  double diagonal = 0;         // the sum of w^2 k(x, x)
  double squared_weights = 0;  // the sum of w^2
};

// A kernel whose gamma is settled. Points are encoded rows times `unit()`.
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
  // From 0 to 1, and 1 between equal points.
  bool bounded() const { return gaussian() || kernel_.type == Kernel::Type::kLaplacian; }
  // A Gaussian is the mean of exp(-rate D) over these.
  std::vector<double> Rates() const;

  // One pair, in double.
  double Evaluate(std::span<const double> x, std::span<const double> y) const;
  // sum_i w_i k(source_i, target) for each target.
  std::vector<double> Means(const SourceSet& sources, const TargetSet& targets,
                            const Context& context) const;
  std::vector<double> Means(const SourceSet& sources, MatrixView<const double> targets,
                            const Context& context) const;
  SelfTerm Self(const SourceSet& set, const Context& context) const;
  // All of the self term but `biased`.
  SelfTerm Diagonal(const SourceSet& set) const;
  // The mean kernel value over random pairs, a row of each set in each, in linear time. With one
  // set given twice, no row meets itself.
  double SampledMean(const SourceSet& first, const SourceSet& second, Random random) const;

  // Roughly, for deciding whether work is worth a thread.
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
