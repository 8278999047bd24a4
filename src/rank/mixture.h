#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace poolwise {

// Minimise |target - sum w_i atom_i|^2 over weights that are not negative and sum to 1.
struct MixtureProblem {
  std::span<const double> cross;  // of each atom with the target
  // An atom's dot product with every atom. Asked for once, and only for atoms that are tried.
  std::function<std::vector<double>(std::size_t)> column;
  std::size_t max_atoms;
};

struct Mixture {
  std::vector<double> weights;
  double loss = 0;  // less the target's own squared length
};

// Fully corrective Frank-Wolfe: add the most promising atom, then balance all those in hand.
Mixture FitMixture(const MixtureProblem& problem);

}  // namespace poolwise
