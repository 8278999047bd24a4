#include "adapt/log_odds.h"

#include <cmath>

#include "base/cholesky.h"
#include "base/sequence.h"

namespace poolwise {

// This is Newton's method, with a standard normal prior on the weights.
LogOdds LogOdds::Fit(std::span<const Example> examples, std::size_t signs) {
  constexpr int kSteps = 8;
  constexpr double kInterceptPrecision = 0.01;
  LogOdds model{std::vector<double>(signs + 1)};
  for (int step = 0; step < kSteps; ++step) {
    std::vector<double> gradient = model.weights;
    gradient.back() *= kInterceptPrecision;
    Matrix<double> hessian(signs + 1, signs + 1);
    for (std::size_t i = 0; i <= signs; ++i) hessian[i][i] = i < signs ? 1 : kInterceptPrecision;
    for (const Example& example : examples) {
      const double chance = model.Chance(example.signs);
      const auto sign = [&](std::size_t i) { return i < signs ? example.signs[i] : 1; };
      for (std::size_t i = 0; i <= signs; ++i) {
        gradient[i] += (chance - (example.outcome ? 1 : 0)) * sign(i);
        for (std::size_t j = 0; j <= i; ++j)
          hessian[i][j] += chance * (1 - chance) * sign(i) * sign(j);
      }
    }
    Cholesky(hessian, 1e-9).Solve(gradient);
    std::ranges::transform(model.weights, gradient, model.weights.begin(), std::minus<>());
  }
  return model;
}

double LogOdds::Chance(std::span<const double> signs) const {
  return 1 / (1 + std::exp(-Dot(signs, weights) - weights.back()));
}

}  // namespace poolwise
