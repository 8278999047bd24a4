// Finds the few members that matter in a large pool, without reading the others.
#pragma once

#include <vector>

#include "rank/scoring.h"

namespace poolwise {

// Scores members in the order of their lower bounds, until the next bound is above the `top`-th
// best score. The result is in no order, and includes the best `top`.
std::vector<Scored> ScoreBest(const Query& query, const Indices& candidates, std::size_t top,
                              const Context& context);

// Returns the members that may have a part in the batch, which is all the candidates if they are
// few. Otherwise it is the nearest ones, and others that fit the batch well in a mixture.
Indices Shortlist(const Query& query, const Indices& candidates, const Context& context);

}  // namespace poolwise
