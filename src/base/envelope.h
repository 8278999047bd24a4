// Wraps a record as a file: eight bytes of magic, a format version, a checksum, and the record.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/record.h"

namespace poolwise {

struct FileKind {
  std::string_view magic;
  std::uint64_t version;
  std::string_view noun;  // Messages call the file by this noun.
  std::uint64_t oldest_version = 1;
};

std::string Seal(FileKind kind, const Record& record);
// Throws FileError on a foreign, newer, cut or altered file.
Record Unseal(FileKind kind, std::string_view bytes);

// Throws FileError if `found` is not a version that this release reads.
void RequireVersion(FileKind kind, std::uint64_t found);

}  // namespace poolwise
