// Estimates the shares that the classes have in a batch.
#pragma once

#include <span>
#include <vector>

#include "adapt/dense.h"

namespace poolwise {

// Multiplies each class's probability by its factor, and scales each row to sum to 1 again.
Probabilities Reweighted(Probabilities probabilities, std::span<const double> factors);

// Returns the shares that explain the probabilities best, if those assume the `usual` ones. This is
// the EM algorithm of Saerens, Latinne and Decaestecker (2002).
std::vector<double> LikeliestShares(const Probabilities& probabilities,
                                    std::span<const double> usual);

// Returns a factor on each class's probabilities, under which their means come near `wanted`.
std::vector<double> BalancingFactors(const Probabilities& probabilities,
                                     std::span<const double> wanted);

// Returns the Kullback-Leibler divergence of `shares` from `usual`, which are all positive.
double Divergence(std::span<const double> shares, std::span<const double> usual);

}  // namespace poolwise
