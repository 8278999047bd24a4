#pragma once

#include <span>

#include "model/target_scale.h"
#include "predict/left_out.h"
#include "predict/lessons.h"

namespace poolwise {

// Learns a regression's corrections and outlook from its left-out domains. `all` has the rows of
// every domain, each with a weight, and `scale` is that of their targets. `usual` has the mean
// target that each fold knew.
Lessons::OfValues LearnValues(std::span<const LeftOut> tested, double trust, const Dataset& all,
                              const TargetScale& scale, std::span<const double> usual);

}  // namespace poolwise
