#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace poolwise {

// The problem is to minimise |target - sum w_i atom_i|^2 over weights that are not negative and sum
// to 1.
struct MixtureProblem {
  std::span<const double> cross;  // It has each atom's dot product with the target.
  // Gives one atom's dot product with every atom. It is called once for each atom that is tried.
  std::function<std::vector<double>(std::size_t)> column;
  std::size_t max_atoms;
};

struct Mixture {
  std::vector<double> weights;
  double loss = 0;  // It leaves out the target's own squared length.
};

// Uses fully corrective Frank-Wolfe: each round adds the most promising atom, and then balances the
// weights of all the atoms added so far.
Mixture FitMixture(const MixtureProblem& problem);

}  // namespace poolwise
