#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "pool/member.h"

namespace poolwise {

// Models a pool's columns of numbers as one normal distribution. Two columns of a batch seem
// swapped if swapping them back makes its rows much likelier, and makes both columns look ordinary.
class SwapCheck {
 public:
  SwapCheck(const Space& space, const Schema& schema, std::span<const MemberPtr> members);

  // Returns the two columns' places in `cells`. The evidence of the rows is multiplied by
  // `breadth`.
  std::optional<std::array<std::size_t, 2>> Find(const Table& cells, double breadth) const;

 private:
  struct Scale {
    // Returns the cell in standard deviations, within bounds. A missing one is at the mean.
    float operator()(double cell) const;

    std::size_t column;
    double mean;
    double per_deviation;
  };
  struct Rows;

  float Precision(std::size_t i, std::size_t j) const;
  double Evidence(const Rows& rows, std::size_t i, std::size_t j) const;

  std::vector<Scale> scales_;
  // This is the inverse of the covariance. A wide table has none, and its columns count as
  // independent.
  Matrix<float> precision_;
};

}  // namespace poolwise
