// The improved fast Gauss transform (Yang, Duraiswami and Davis 2004).
#pragma once

#include <optional>
#include <vector>

#include "mmd/engine.h"
#include "mmd/monomials.h"

namespace poolwise {

// Expands the kernel in Taylor series about cluster centres that a whole pool shares. The dot
// product of a stored set's coefficients and a batch's features is their mean kernel value, within
// the error asked for.
class GaussTransform {
 public:
  // Returns nothing if no choice of clusters and degree stays within `max_terms`.
  static std::optional<GaussTransform> Plan(const KernelEngine& engine,
                                            MatrixView<const double> stored, double error,
                                            double max_terms, const Context& context);

  std::size_t size() const { return size_; }
  // Every point of `set` must have been among the `stored` ones given to `Plan`.
  std::vector<double> Coefficients(const SourceSet& set) const;
  // `set` may have any points.
  std::vector<double> Features(const SourceSet& set, const Context& context) const;

 private:
  // Each width of the kernel has a series of its own.
  struct Series {
    double root_rate;
    Matrix<double> centers;
    Monomials monomials;
    // A centre ignores points beyond this squared distance, which is measured in kernel widths.
    double reach;
    std::size_t first;
  };
  static void AddPoint(const Series& series, std::size_t center, std::span<const double> point,
                       double weight, std::span<double> scratch, std::span<double> sums);
  std::size_t ScratchSize() const;

  std::vector<Series> series_;
  std::size_t size_ = 0;
};

}  // namespace poolwise
