#include "base/descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <charconv>
#include <system_error>

#include "base/fail.h"
#include "poolwise/file.h"

namespace poolwise {
namespace {

namespace fs = std::filesystem;

// The number of the descriptor that a path such as /dev/fd/1 names.
std::optional<int> OwnDescriptor(const fs::path& path) {
  std::error_code ignored;
  const std::string name = path.filename();
  int number = 0;
  const bool numbered = std::from_chars(name.data(), name.data() + name.size(), number).ptr ==
                        name.data() + name.size();
  if (!numbered || !fs::equivalent(path.parent_path(), "/dev/fd", ignored)) return std::nullopt;
  return number;
}

}  // namespace

std::string SystemError() { return std::generic_category().message(errno); }

Descriptor::~Descriptor() {
  const int cause = errno;
  if (number_ >= 0) close(number_);
  errno = cause;
}

Descriptor Descriptor::Open(const fs::path& path, int flags, mode_t mode) {
  return Descriptor(open(path.c_str(), flags | O_CLOEXEC, mode));
}

Descriptor Descriptor::Temporary() {
  const fs::path folder = fs::temp_directory_path();
#ifdef O_TMPFILE
  if (Descriptor file = Open(folder, O_TMPFILE | O_RDWR, S_IRUSR | S_IWUSR)) return file;
#endif
  std::string name = folder / "poolwise-XXXXXX";
  Descriptor file(mkostemp(name.data(), O_CLOEXEC));
  if (file) unlink(name.c_str());
  return file;
}

struct stat Descriptor::Status() const {
  struct stat status{};
  fstat(number_, &status);
  return status;
}

bool Descriptor::Write(std::string_view bytes) const {
  while (!bytes.empty()) {
    if (const ssize_t written = write(number_, bytes.data(), bytes.size()); written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd ready{number_, POLLOUT, 0};
      poll(&ready, 1, -1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

std::optional<std::string> Descriptor::ReadAt(std::size_t offset, std::size_t size) const {
  std::string bytes(size, '\0');
  std::size_t filled = 0;
  while (filled < size) {
    const ssize_t got =
        pread(number_, &bytes[filled], size - filled, static_cast<off_t>(offset + filled));
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return std::nullopt;
    if (got > 0) filled += got;
  }
  bytes.resize(filled);
  return bytes;
}

Destination::Destination(const fs::path& given) : name(given), path(fs::absolute(given)) {
  if (IsPoolFile(path)) Fail<OptionError>("{} is a pool, and writing there would destroy it", name);
  // The kernel follows the links first, so its rules against loops and planted links hold.
  struct stat status{};
  if (stat(path.c_str(), &status) == 0) existing = status;
  Require(existing || errno == ENOENT);
  for (std::error_code ignored; fs::is_symlink(path, ignored) && !OwnDescriptor(path);)
    path = path.parent_path() / fs::read_symlink(path);

  if (const std::optional<int> number = OwnDescriptor(path)) {
    // A copy shares the offset and the append mode that the shell gave the descriptor.
    stream = Descriptor(fcntl(*number, F_DUPFD_CLOEXEC, 0));
    Require(static_cast<bool>(stream));
  } else if (existing && !S_ISREG(existing->st_mode)) {
    stream = Descriptor::Open(given, O_WRONLY);
    Require(static_cast<bool>(stream));
  } else {
    Require(faccessat(AT_FDCWD, (existing ? path : path.parent_path()).c_str(), W_OK, AT_EACCESS) ==
            0);
  }
}

void Destination::Require(bool succeeded) const {
  if (!succeeded) Fail<FileError>("cannot write {}: {}", name, SystemError());
}

void Destination::SyncFolder() const {
  // A folder that may not be listed cannot be synced, and some file systems sync none.
  const Descriptor folder = Descriptor::Open(path.parent_path(), O_RDONLY | O_DIRECTORY);
  Require(!folder || fsync(folder.number()) == 0 || errno == EINVAL);
}

}  // namespace poolwise
