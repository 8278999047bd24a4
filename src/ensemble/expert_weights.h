#pragma once

#include <span>
#include <vector>

#include "base/context.h"
#include "learners/problem.h"

namespace poolwise {

struct ExpertWeights {
  std::vector<double> weights;  // of each member; zero for those that add next to nothing
  std::vector<double> biases;   // of each class
};

// Fits a ProductOfExperts to out-of-fold predictions by its penalised loss, under the class costs
// of the problem's metric. `evidence` holds each member's log(probability + floor), or in a
// regression its output, for each of `rows`.
ExpertWeights FitExpertWeights(const Problem& problem, std::span<const std::size_t> rows,
                               std::span<const Matrix<float>> evidence, const Context& context);

}  // namespace poolwise
