#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace poolwise {

// Lists every product x^a of at most `degree` coordinates, by rising degree.
class Monomials {
 public:
  // Returns C(degree + dimension, dimension), as a double so that it cannot overflow.
  static double Count(std::size_t dimension, std::size_t degree);

  Monomials(std::size_t dimension, std::size_t degree);

  std::size_t size() const { return degrees_.size(); }
  std::size_t degree(std::size_t term) const { return degrees_[term]; }
  // Returns a! = a_1! a_2! ... for the term x^a.
  double factorial(std::size_t term) const { return factorials_[term]; }

  // Adds weight * x^a to each sum. `scratch` has `size()` cells.
  void Add(std::span<const double> x, double weight, std::span<double> scratch,
           std::span<double> sums) const;

 private:
  // A run makes the next terms by multiplying terms `begin` to `end` by one coordinate.
  struct Run {
    std::size_t coordinate;
    std::size_t begin;
    std::size_t end;
  };
  std::vector<Run> runs_;
  std::vector<std::size_t> degrees_;
  std::vector<double> factorials_;
};

}  // namespace poolwise
