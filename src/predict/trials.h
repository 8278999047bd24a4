// A pool predicts each of its own domains twice: as one that it knows, and as one left out.
#pragma once

#include <optional>
#include <span>

#include "pool/snapshot.h"
#include "predict/lessons.h"

namespace poolwise {

struct SampledDomain {
  std::size_t member;
  Sample sample;
};

// `all` has the domains' rows, one domain after another. Nothing that predicts a left-out domain
// has seen its labels. Returns nothing if there are too few domains to learn from.
std::optional<Lessons> RunTrials(const Snapshot& snapshot, std::span<const SampledDomain> domains,
                                 const Dataset& all, const TrainOptions& recipe,
                                 const Context& context);

}  // namespace poolwise
