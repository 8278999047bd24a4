#include "rank/mixture.h"
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

RC_GTEST_PROP(Mixture, MeetsTheConditionsForAnOptimum, (std::uint32_t seed)) {
  const Rows atoms = Noise(*rc::gen::inRange<std::size_t>(1, 30), 6, seed);
  const auto products = [&](const std::vector<double>& point) {
    return Map(atoms, [&](const auto& atom) { return Dot(atom, point); });
  };
  const std::vector<double> target = Noise(1, 6, seed + 1)[0];
  const std::vector<double> cross = products(target);
  const Mixture mixture =
      FitMixture({cross, [&](std::size_t i) { return products(atoms[i]); }, atoms.size()});
  std::vector<double> miss = Map(target, std::negate<>());
  for (std::size_t i = 0; i < atoms.size() * 6; ++i)
    miss[i % 6] += mixture.weights[i / 6] * atoms[i / 6][i % 6];
  RC_ASSERT(std::abs(Sum(mixture.weights) - 1) < 1e-9 && std::ranges::min(mixture.weights) >= 0);
  RC_ASSERT(std::abs(mixture.loss + Dot(target, target) - Dot(miss, miss)) < 1e-9);
  RC_ASSERT(Dot(mixture.weights, products(miss)) - std::ranges::min(products(miss)) < 1e-3);
}

}  // namespace
}  // namespace poolwise::test
