// Finds the few members that matter in a large pool, without reading the others.
#pragma once

#include <vector>

#include "rank/scoring.h"

namespace poolwise {

// Scores members in the order of their floors, until the next floor is above the `top`-th best
// score. The result holds the best `top`, in no order.
std::vector<Scored> ScoreBest(const Query& query, const Indices& candidates, std::size_t top,
                              const Context& context);

// The members that may have a part in the batch: all the candidates if they are few. Otherwise the
// nearest, and those that make up what the nearest lack, which need not be near one by one.
Indices Shortlist(const Query& query, const Indices& candidates, const Context& context);

}  // namespace poolwise
