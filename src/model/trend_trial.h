#pragma once

#include <cstddef>

#include "base/context.h"
#include "poolwise/table.h"

namespace poolwise {

// Returns whether the last `count` features, which are times, lower the loss on the latest rows of
// boosted trees that learn from the earlier ones. New rows lie beyond every time that training saw,
// so a split at random cannot tell whether time helps with them.
bool TrendsHelp(const Dataset& data, std::size_t count, const Column& dates,
                const Context& context);

}  // namespace poolwise
