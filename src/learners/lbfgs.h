#pragma once

#include <cstddef>
#include <functional>
#include <span>

namespace poolwise {

// Returns the value at a point and writes the gradient there.
using Objective = std::function<double(std::span<const float> point, std::span<float> gradient)>;

struct MinimizeOptions {
  std::size_t max_iterations;
  float gradient_norm;  // The search stops once the gradient's norm is below this.
};

// Limited-memory BFGS (Nocedal 1980) with backtracking. `point` is padded. Returns false if the
// iterations ran out.
bool Minimize(const Objective& objective, MinimizeOptions options, std::span<float> point);

}  // namespace poolwise
