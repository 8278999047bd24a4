// A pool predicts each of its own domains twice: as one that it knows, and as one left out.
#pragma once

#include <optional>
#include <span>

#include "base/class_costs.h"
#include "pool/snapshot.h"
#include "predict/lessons.h"
#include "table/labels.h"

namespace poolwise {

struct SampledDomain {
  std::size_t member;
  Sample sample;
};

// Returns the rows' classes or, in a regression, the thirds of its targets, which stand in for
// them.
Factor ClassesOrThirds(const Dataset& all);

// Returns the costs under the recipe's metric, for rows with these labels and the recipe's weights.
ClassCosts CostsFor(const Dataset& all, const Factor& labels, const TrainOptions& recipe);

// `all` has the domains' rows, one domain after another. Nothing that predicts a left-out domain
// has seen its labels. Returns nothing if there are too few domains to learn from.
std::optional<Lessons> RunTrials(const Snapshot& snapshot, std::span<const SampledDomain> domains,
                                 const Dataset& all, const TrainOptions& recipe,
                                 const Context& context);

}  // namespace poolwise
