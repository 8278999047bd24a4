#pragma once

#include <span>

#include "simd/kernel_sums.h"

namespace poolwise::simd {

// Adds sum_i weight_i exp(-|source_i - target_j|_1) to sums[j], of which there are
// `lanes.padded()`.
void AddLaplacianSums(const Sources& sources, const Targets& targets, std::span<double> sums);

}  // namespace poolwise::simd
