#pragma once

#include <span>
#include <vector>

namespace poolwise {

// This is a logistic regression on a few figures, or signs, that describe a whole batch.
struct LogOdds {
  struct Example {
    std::vector<double> signs;
    bool outcome;
  };

  // Each example has `signs` signs. With no examples, every chance is a half.
  static LogOdds Fit(std::span<const Example> examples, std::size_t signs);
  double Chance(std::span<const double> signs) const;

  std::vector<double> weights;  // There is one for each sign, and then the intercept.
};

}  // namespace poolwise
