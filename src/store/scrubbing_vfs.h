// SQLite's secure_delete zeroes a row where it lies when it is deleted. But a row that has moved to
// another page may have left a copy in the unused middle of its old one. VACUUM would remove such
// copies at the cost of rewriting the file, so instead they are never written to it.
#pragma once

#include <cstdint>
#include <span>

namespace poolwise {

// A leaf page starts with the byte 10 or 13. Pages of other kinds start with a smaller byte, or
// with a big-endian page number, which below this count does too (sqlite.org/fileformat2.html).
inline constexpr std::uint64_t kMaxPages = (std::uint64_t{10} << 24U) - 1;

// Zeroes the unused middle of a leaf page, and leaves any other page alone.
void ScrubPage(std::span<unsigned char> page);

// Returns the name of a file layer that is SQLite's default one, but scrubs each page it writes.
const char* ScrubbingVfs();

}  // namespace poolwise
