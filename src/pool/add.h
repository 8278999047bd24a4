// A backtest repeats these steps of adding members for each of its splits.
#pragma once

#include <span>

#include "pool/catalog.h"

namespace poolwise {

// Returns whether this many members, added together, get an overall model by default.
bool UsesOverallModel(const PoolOptions& options, std::size_t members);

// Trains one model on `rows` of `data`, in their source order, and makes it the overall model of
// `members`.
Model AttachOverallModel(const Dataset& data, Indices rows, const TrainOptions& options,
                         std::span<NewMember> members, const Context& context);

}  // namespace poolwise
