// The permutation test on the biased statistic, in memory linear in the rows.
#pragma once

#include <cstddef>

#include "mmd/engine.h"

namespace poolwise {

// The two samples, one after the other.
struct JoinedSamples {
  MatrixView<const double> points;
  std::size_t first_rows;
};

// A run length that keeps most of the dependence between neighbouring rows; 1 if they have none.
std::size_t BlockLength(const JoinedSamples& samples);

double PermutationPValue(const KernelEngine& engine, const JoinedSamples& samples,
                         std::size_t permutations, std::size_t block, Random random,
                         const Context& context);

}  // namespace poolwise
