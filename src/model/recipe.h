// A recipe is a stored set of training options, from which a pool can train again later.
#pragma once

#include "base/record.h"
#include "poolwise/model.h"

namespace poolwise {

Record SaveRecipe(TrainOptions options);
// An option that the record lacks keeps its default.
TrainOptions LoadRecipe(const Record& record);

// Returns the options with only `share` of their time limit, if they have one.
TrainOptions WithTimeShare(TrainOptions options, double share);

}  // namespace poolwise
