// The permutation test uses the biased statistic, and needs memory linear in the rows.
#pragma once

#include <cstddef>

#include "mmd/engine.h"

namespace poolwise {

// The first `first_rows` points are one sample, and the rest are the other.
struct JoinedSamples {
  MatrixView<const double> points;
  std::size_t first_rows;
};

// Returns a run length that keeps most of the dependence between neighbouring rows, or 1 if they
// have none.
std::size_t BlockLength(const JoinedSamples& samples);

double PermutationPValue(const KernelEngine& engine, const JoinedSamples& samples,
                         std::size_t permutations, std::size_t block, Random random,
                         const Context& context);

}  // namespace poolwise
