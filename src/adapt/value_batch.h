#pragma once

#include <cstddef>
#include <vector>

namespace poolwise {

// This is a batch of a regression, from a domain that was left out, with the blend's answer for it.
struct ValueBatch {
  double MeanValue() const;
  double SquaredError() const;
  double SquaredSpread() const;

  std::size_t fold;  // The domains of one fold were left out together.
  std::size_t domain;
  bool whole;
  double weight;
  double usual;  // This is the mean target of the domains that the fold knew.
  std::vector<double> values;
  std::vector<double> spreads;
  std::vector<double> targets;
  std::vector<double> row_weights;  // They sum to 1.
};

}  // namespace poolwise
