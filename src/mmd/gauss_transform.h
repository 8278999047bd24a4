// The improved fast Gauss transform (Yang, Duraiswami and Davis 2004).
#pragma once

#include <optional>
#include <vector>

#include "mmd/engine.h"
#include "mmd/monomials.h"

namespace poolwise {

// Taylor series about cluster centres that a whole pool shares. The dot product of a stored set's
// coefficients and a batch's features is their mean kernel value, within the error asked for.
class GaussTransform {
 public:
  // Nothing if no choice of clusters and degree stays within `max_terms`.
  static std::optional<GaussTransform> Plan(const KernelEngine& engine,
                                            MatrixView<const double> stored, double error,
                                            double max_terms, const Context& context);

  std::size_t size() const { return size_; }
  // Of a set whose points were all among `stored`.
  std::vector<double> Coefficients(const SourceSet& set) const;
  // Of any set.
  std::vector<double> Features(const SourceSet& set, const Context& context) const;

 private:
  // One width of the kernel.
  struct Series {
    double root_rate;
    Matrix<double> centers;
    Monomials monomials;
    double reach;  // squared, in widths: a point further from a centre gets nothing from it
    std::size_t first;
  };
  static void AddPoint(const Series& series, std::size_t center, std::span<const double> point,
                       double weight, std::span<double> scratch, std::span<double> sums);
  std::size_t ScratchSize() const;

  std::vector<Series> series_;
  std::size_t size_ = 0;
};

}  // namespace poolwise
