#pragma once

#include <string>

#include "poolwise/model.h"

namespace poolwise {

// `CheckTarget` for the labels of `data`, if it has any.
void CheckTarget(const Dataset& data, const TrainOptions& options,
                 std::span<const std::string> known = {});

// `data`, with each row's weight multiplied by its class's.
Dataset WithClassWeights(Dataset data, const ClassWeights& class_weights);

}  // namespace poolwise
