#include "rank/mixture.h"

#include <algorithm>

#include "base/sequence.h"

namespace poolwise {
namespace {

// These limits only guard against slow convergence. A fit normally ends by its tolerance.
constexpr std::size_t kMaxStepsPerAtom = 200;
constexpr std::size_t kMaxRoundsPerAtom = 2;
constexpr std::size_t kSpareRounds = 20;
// The tolerance is relative to the first atom's squared length, as the kernel sums' error is, and
// has a floor for an atom that is nearly zero.
constexpr double kRelativeTolerance = 1e-6;
constexpr double kMinSquaredLength = 1e-3;
// A round balances only to a quarter of the current gap, since the next atom moves the optimum.
constexpr double kGapReduction = 4;

// Moves weight from the worst atom in use to the best, until their slopes are within `tolerance`.
// The arguments cover only the atoms that have been added so far.
void Balance(const std::vector<std::vector<double>>& gram, std::vector<double> slopes,
             double tolerance, std::vector<double>& weights) {
  for (std::size_t step = 0; step < kMaxStepsPerAtom * weights.size(); ++step) {
    const std::size_t to = ArgMin(slopes);
    std::size_t from = to;
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] > 0 && slopes[i] > slopes[from]) from = i;
    }
    if (!(slopes[from] - slopes[to] > tolerance)) return;
    const double curvature =
        std::max(gram[to][to] + gram[from][from] - 2 * gram[to][from], tolerance);
    const double moved = std::min((slopes[from] - slopes[to]) / curvature, weights[from]);
    weights[to] += moved;
    weights[from] -= moved;
    for (std::size_t i = 0; i < slopes.size(); ++i)
      slopes[i] += moved * (gram[to][i] - gram[from][i]);
  }
}

}  // namespace

Mixture FitMixture(const MixtureProblem& problem) {
  const std::size_t count = problem.cross.size();
  Indices atoms;
  std::vector<std::vector<double>> columns;
  std::vector<std::vector<double>> gram;
  std::vector<double> weights;
  const auto add = [&](std::size_t atom) {
    columns.push_back(problem.column(atom));
    for (std::size_t i = 0; i < atoms.size(); ++i) gram[i].push_back(columns.back()[atoms[i]]);
    atoms.push_back(atom);
    gram.push_back(Gather(columns.back(), atoms));
    weights.push_back(weights.empty() ? 1 : 0);
  };
  add(ArgMax(problem.cross));
  const double tolerance = kRelativeTolerance * std::max(gram[0][0], kMinSquaredLength);

  std::vector<double> slopes(count);  // Each slope is half of the loss's derivative.
  for (std::size_t round = 0;; ++round) {
    std::ranges::transform(problem.cross, slopes.begin(), std::negate<>());
    for (std::size_t i = 0; i < atoms.size(); ++i) {
      if (weights[i] == 0) continue;
      for (std::size_t k = 0; k < count; ++k) slopes[k] += weights[i] * columns[i][k];
    }
    const std::size_t best = ArgMin(slopes);
    const double gap = Dot(weights, Gather(slopes, atoms)) - slopes[best];
    const bool in_hand = Contains(atoms, best);
    if (!(gap > tolerance) || (!in_hand && atoms.size() >= problem.max_atoms) ||
        round > kMaxRoundsPerAtom * atoms.size() + kSpareRounds)
      break;
    if (!in_hand) add(best);
    Balance(gram, Gather(slopes, atoms), std::max(tolerance, gap / kGapReduction), weights);
  }
  Mixture mixture{std::vector<double>(count)};
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    mixture.weights[atoms[i]] = weights[i];
    mixture.loss += weights[i] * (slopes[atoms[i]] - problem.cross[atoms[i]]);
  }
  return mixture;
}

}  // namespace poolwise
