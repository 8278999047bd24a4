// Splits on a set of a category's levels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/histogram.h"

namespace poolwise {

// One feature's part of a histogram.
struct FeatureHistogram {
  const simd::GradientPair* Channels(std::size_t bin) const {
    return first + bin * simd::kGroupPairs;
  }
  // The sum of a bin's Hessians.
  std::int32_t Weight(std::size_t bin) const {
    std::int32_t weight = 0;
    for (std::size_t k = 0; k < total.size(); ++k) weight += Channels(bin)[k].hessian;
    return weight;
  }

  const simd::GradientPair* first;
  std::size_t bins;
  std::span<const simd::GradientPair> total;
};

inline float SideScore(simd::GradientPair sum, float ridge) {
  const auto gradient = static_cast<float>(sum.gradient);
  return gradient * gradient / (static_cast<float>(sum.hessian) + ridge);
}

// If a set scores more than `score`, writes both and returns true. Levels are put in order of their
// mean gradient, and the best cut of that order is the best set (Fisher 1958). Levels that the node
// has too little of stay with the heavier side.
bool FindBetterSet(const FeatureHistogram& feature, simd::SplitRule rule, float& score,
                   simd::BinSplit& split);

}  // namespace poolwise
