#pragma once

#include <vector>

#include "mmd/engine.h"
#include "mmd/monomials.h"

namespace poolwise {

// Moments are a polynomial kernel's embedding written out. The dot product of two sets' moments is
// their mean kernel value, whatever their sizes. For the linear kernel they are the means.
class Moments {
 public:
  static constexpr double kMaxTerms = 1e6;
  static double Terms(const KernelEngine& engine, std::size_t dimension);

  Moments(const KernelEngine& engine, std::size_t dimension);

  std::size_t size() const { return scales_.size(); }
  std::vector<double> Of(const SourceSet& set, const Context& context) const;
  // Computes the set's self term from its `moments`.
  SelfTerm Self(const SourceSet& set, std::span<const double> moments) const;

 private:
  KernelEngine engine_;
  Monomials monomials_;
  std::vector<double> scales_;
};

// Sums `add(i, scratch, sums)` over `count` points, in parallel and in a fixed order.
std::vector<double> SumOverPoints(
    std::size_t count, std::size_t scratch_size, std::size_t size, const Context& context,
    const std::function<void(std::size_t, std::span<double>, std::span<double>)>& add);

}  // namespace poolwise
