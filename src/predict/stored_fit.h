// Finds a pool's fit in memory or in its file, or else computes it and tries to store it.
#pragma once

#include <string>

#include "pool/catalog.h"
#include "predict/fit.h"

namespace poolwise {

// Computes a stale fit with no lock on the file. It stores that only if no wait is needed, and
// otherwise keeps it in memory and gives a notice.
FitPtr FitOf(const Snapshot& snapshot, const Context& context);
// Works as `FitOf` does, but waits for other writers, and throws FileError if it cannot write.
FitPtr RenewFit(const Snapshot& snapshot, const Context& context);

// Returns the bytes of a copy of the pool that holds no samples. Only with `fitted` can it blend.
std::string SerializeWithoutSamples(Catalog& pool, bool fitted, const Context& context);

}  // namespace poolwise
