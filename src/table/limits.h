// The stated limits on input. docs/tables.md lists them.
#pragma once

#include <cstddef>

namespace poolwise::limits {

inline constexpr std::size_t kColumns = 100'000;
inline constexpr std::size_t kDimension = 100'000'000;  // This is the length of a sparse vector.
inline constexpr std::size_t kClasses = 500;
inline constexpr std::size_t kLevels = 10'000'000;
inline constexpr std::size_t kCellBytes = std::size_t{1} << 20U;
inline constexpr std::size_t kLineBytes = std::size_t{16} << 20U;
// This limit applies to a table that is held whole in memory.
inline constexpr std::size_t kCells = 2'000'000'000;
// A gzip file may grow to this size, and beyond it to `kExpansion` times its own.
inline constexpr std::size_t kFreelyDecompressedBytes = std::size_t{1} << 30U;
inline constexpr std::size_t kExpansion = 200;
// Sums of the squares of larger targets could overflow.
inline constexpr double kTarget = 1e100;

}  // namespace poolwise::limits
