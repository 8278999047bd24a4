#include "mmd/monomials.h"

#include <algorithm>
#include <functional>

namespace poolwise {

double Monomials::Count(std::size_t dimension, std::size_t degree) {
  double count = 1;
  for (std::size_t i = 1; i <= degree; ++i)
    count = count * static_cast<double>(dimension + i) / static_cast<double>(i);
  return count;
}

// Coordinate k multiplies the terms of the last degree that have no earlier coordinate, so each
// product is made once.
Monomials::Monomials(std::size_t dimension, std::size_t degree) : degrees_{0}, factorials_{1} {
  std::vector<std::size_t> run_begins(dimension);
  std::vector<std::pair<std::size_t, double>> leading = {{dimension, 0}};  // coordinate and power
  for (std::size_t power = 1; power <= degree; ++power) {
    const std::size_t end = size();
    for (std::size_t k = 0; k < dimension; ++k) {
      runs_.push_back({k, run_begins[k], end});
      run_begins[k] = size();
      for (std::size_t term = runs_.back().begin; term < end; ++term) {
        leading.emplace_back(k, leading[term].first == k ? leading[term].second + 1 : 1);
        factorials_.push_back(factorials_[term] * leading.back().second);
        degrees_.push_back(power);
      }
    }
  }
}

void Monomials::Add(std::span<const double> x, double weight, std::span<double> scratch,
                    std::span<double> sums) const {
  scratch[0] = weight;
  double* next = scratch.data() + 1;
  for (const Run& run : runs_) {
    next = std::transform(&scratch[run.begin], scratch.data() + run.end, next,
                          [factor = x[run.coordinate]](double term) { return term * factor; });
  }
  std::ranges::transform(sums, scratch, sums.begin(), std::plus<>());
}

}  // namespace poolwise
