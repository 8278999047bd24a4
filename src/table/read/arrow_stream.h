// Tables from the Arrow C stream interface, which data frames and Parquet both provide.
#pragma once

#include <string>

#include "table/read/format.h"

struct ArrowArrayStream;

namespace poolwise {

// Takes over `stream`, and gives a table for each of its record batches.
BlockSource ArrowBlocks(ArrowArrayStream& stream, const std::string& source,
                        const ReadOptions& options);

}  // namespace poolwise
