// Reads files that may be pools. SQLite's file layer knows which files this process has locked, and
// puts off closing a descriptor until those locks are released.
#include <sqlite3.h>

#include <algorithm>
#include <cstddef>
#include <fstream>
#include <sstream>
#include <vector>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/file.h"
#include "store/fork_safe_mutex.h"

namespace poolwise {
namespace {

namespace fs = std::filesystem;

// Reads at most `limit` bytes of a regular file that has a name.
std::optional<std::string> ReadThroughSqlite(const fs::path& path, std::size_t limit) {
  std::error_code error;
  const fs::path real = fs::canonical(path, error);
  if (error || !fs::is_regular_file(real, error)) return std::nullopt;

  ForkSafeMutex mutex;
  const std::scoped_lock lock(mutex);
  sqlite3_vfs* vfs = sqlite3_vfs_find(nullptr);
  const std::shared_ptr<const char> name(sqlite3_create_filename(real.c_str(), "", "", 0, nullptr),
                                         [](const char* made) { sqlite3_free_filename(made); });
  if (vfs == nullptr || !name) throw std::bad_alloc();
  std::vector<std::max_align_t> memory(DivideUp(vfs->szOsFile, sizeof(std::max_align_t)));
  const std::shared_ptr<sqlite3_file> file(reinterpret_cast<sqlite3_file*>(memory.data()),
                                           [](sqlite3_file* opened) {
                                             if (opened->pMethods) opened->pMethods->xClose(opened);
                                           });
  sqlite3_int64 size = 0;
  if (vfs->xOpen(vfs, name.get(), file.get(), SQLITE_OPEN_READONLY | SQLITE_OPEN_MAIN_DB,
                 nullptr) != SQLITE_OK ||
      file->pMethods->xFileSize(file.get(), &size) != SQLITE_OK) {
    return std::nullopt;
  }
  constexpr std::size_t kStepBytes = 65'536;  // This is SQLite's largest page.
  std::string bytes(std::min<std::size_t>(size, limit), '\0');
  for (std::size_t offset = 0; offset < bytes.size(); offset += kStepBytes) {
    const auto step = static_cast<int>(std::min(kStepBytes, bytes.size() - offset));
    if (file->pMethods->xRead(file.get(), &bytes[offset], step,
                              static_cast<sqlite3_int64>(offset)) != SQLITE_OK) {
      return std::nullopt;
    }
  }
  return bytes;
}

}  // namespace

std::string ReadFileStart(const fs::path& path, std::size_t size) {
  return ReadThroughSqlite(path, size).value_or("");
}

bool IsPoolFile(const fs::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  // The first add writes the magic last, and has a journal until then. So the journal is looked
  // for first.
  std::error_code ignored;
  const bool journal = fs::exists(fs::weakly_canonical(path, ignored) += "-journal", ignored);
  const std::optional<std::string> start = ReadThroughSqlite(path, kMagic.size());
  return start &&
         (start == kMagic || (journal && start->find_first_not_of('\0') == std::string::npos));
}

std::string ReadFile(const fs::path& path) {
  if (std::optional<std::string> bytes = ReadThroughSqlite(path, std::string::npos))
    return std::move(*bytes);
  const std::ifstream file(path, std::ios::binary);  // The path is a pipe, or cannot be read.
  if (!file) Fail<FileError>("cannot read {}: {}", path.string(), SystemError());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

}  // namespace poolwise
