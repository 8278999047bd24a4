#include "adapt/class_shares.h"

#include <cmath>

namespace poolwise {
namespace {

// The estimates count this many further rows in the usual shares. That keeps a class from vanishing
// on the word of a few rows.
constexpr double kPriorRows = 2;

// Returns the classes' mean probabilities, once those are multiplied by `factors` and each row is
// scaled to sum to 1 again.
std::vector<double> SharesUnder(const Probabilities& probabilities, std::span<const double> factors,
                                std::span<const double> usual) {
  std::vector<double> sums(factors.size());
  for (std::size_t row = 0; row < probabilities.rows(); ++row) {
    const std::span<const float> own = probabilities[row];
    const double scale = 1 / (Dot(own, factors) + 1e-30);
    for (std::size_t c = 0; c < sums.size(); ++c) sums[c] += scale * own[c];
  }
  for (std::size_t c = 0; c < sums.size(); ++c)
    sums[c] = sums[c] * factors[c] + kPriorRows * usual[c];
  Normalize(sums);
  return sums;
}

}  // namespace

Probabilities Reweighted(Probabilities probabilities, std::span<const double> factors) {
  for (std::size_t row = 0; row < probabilities.rows(); ++row) {
    const std::span<float> own = probabilities[row];
    const double scale = 1 / (Dot(own, factors) + 1e-30);
    for (std::size_t c = 0; c < own.size(); ++c) own[c] *= static_cast<float>(scale * factors[c]);
  }
  return probabilities;
}

std::vector<double> LikeliestShares(const Probabilities& probabilities,
                                    std::span<const double> usual) {
  constexpr int kRounds = 15;
  std::vector<double> factors(usual.size(), 1);
  std::vector<double> shares;
  for (int round = 0; round < kRounds; ++round) {
    shares = SharesUnder(probabilities, factors, usual);
    std::ranges::transform(shares, usual, factors.begin(), std::divides<>());
  }
  return shares;
}

std::vector<double> BalancingFactors(const Probabilities& probabilities,
                                     std::span<const double> wanted) {
  constexpr int kRounds = 5;
  std::vector<double> factors(wanted.size(), 1);
  for (int round = 0; round < kRounds; ++round) {
    const std::vector<double> shares = SharesUnder(probabilities, factors, wanted);
    for (std::size_t c = 0; c < factors.size(); ++c) factors[c] *= wanted[c] / shares[c];
  }
  return factors;
}

double Divergence(std::span<const double> shares, std::span<const double> usual) {
  double sum = 0;
  for (std::size_t c = 0; c < shares.size(); ++c)
    sum += shares[c] > 0 ? shares[c] * std::log(shares[c] / usual[c]) : 0;
  return std::max(sum, 0.0);
}

}  // namespace poolwise
