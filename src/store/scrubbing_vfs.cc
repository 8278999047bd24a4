#include "store/scrubbing_vfs.h"

#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <new>

namespace poolwise {
namespace {

constexpr std::size_t kMaxPageBytes = 65'536;

// It lies in the memory that SQLite sets aside for an open file, after the default layer's part.
struct Methods {
  sqlite3_io_methods scrubbing;  // The file points here.
  const sqlite3_io_methods* plain;
};

sqlite3_vfs& DefaultVfs() {
  static sqlite3_vfs* const vfs = sqlite3_vfs_find(nullptr);
  return *vfs;
}

int Write(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
  std::array<unsigned char, kMaxPageBytes> page;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  const auto* methods = reinterpret_cast<const Methods*>(file->pMethods);
  if (static_cast<std::size_t>(size) > page.size() || offset % size != 0)
    return methods->plain->xWrite(file, bytes, size, offset);
  std::copy_n(static_cast<const unsigned char*>(bytes), size, page.begin());
  ScrubPage(std::span(page).first(size));
  return methods->plain->xWrite(file, page.data(), size, offset);
}

int Open(sqlite3_vfs* /*vfs*/, const char* name, sqlite3_file* file, int flags, int* granted) {
  const int status = DefaultVfs().xOpen(&DefaultVfs(), name, file, flags, granted);
  if (status != SQLITE_OK || (flags & SQLITE_OPEN_MAIN_DB) == 0) return status;
  auto* methods = new (reinterpret_cast<std::byte*>(file) + DefaultVfs().szOsFile)
      Methods{*file->pMethods, file->pMethods};
  methods->scrubbing.xWrite = Write;
  file->pMethods = &methods->scrubbing;
  return status;
}

}  // namespace

void ScrubPage(std::span<unsigned char> page) {
  constexpr unsigned char kIndexLeaf = 10;
  constexpr unsigned char kTableLeaf = 13;
  constexpr std::size_t kHeaderBytes = 8;
  if (page.size() < kHeaderBytes || (page[0] != kIndexLeaf && page[0] != kTableLeaf)) return;
  const auto two_bytes = [&](std::size_t at) { return std::size_t{page[at]} << 8U | page[at + 1]; };
  // The header is followed by a pointer for each cell, and the cells lie at the page's end.
  const std::size_t begin = kHeaderBytes + 2 * two_bytes(3);
  const std::size_t end = two_bytes(5) == 0 ? kMaxPageBytes : two_bytes(5);
  if (begin < end && end <= page.size()) std::ranges::fill(page.first(end).subspan(begin), 0);
}

const char* ScrubbingVfs() {
  static sqlite3_vfs vfs = [] {
    sqlite3_vfs copy = DefaultVfs();
    copy.zName = "poolwise";
    copy.szOsFile += sizeof(Methods);
    copy.xOpen = Open;
    return copy;
  }();
  [[maybe_unused]] static const int registered = sqlite3_vfs_register(&vfs, /*makeDflt=*/0);
  return vfs.zName;
}

}  // namespace poolwise
