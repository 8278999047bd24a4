// POSIX file descriptors, and the paths that lead to them.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace poolwise {

// Owns a descriptor. A method that fails leaves the cause in errno.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  static Descriptor Open(const std::filesystem::path& path, int flags, mode_t mode = 0);
  // Opens a private file under TMPDIR that has no name, and so vanishes when the process ends.
  static Descriptor Temporary();

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  struct stat Status() const;

  bool Write(std::string_view bytes) const;
  // Gives fewer than `size` bytes only at the end of the file.
  std::optional<std::string> ReadAt(std::size_t offset, std::size_t size) const;

 private:
  int number_ = -1;
};

// Describes where a path that is to be written leads, once its symbolic links are followed.
struct Destination {
  // Throws FileError if the path cannot be written, and OptionError if it holds a pool.
  explicit Destination(const std::filesystem::path& given);

  // Throws FileError, with the cause in errno, unless `succeeded`.
  void Require(bool succeeded) const;
  // Makes the file's name survive a power cut.
  void SyncFolder() const;

  std::string name;  // This is the path as the user gave it.
  std::filesystem::path path;
  std::optional<struct stat> existing;
  // It is open if the path names a device, a pipe or one of this process's descriptors.
  Descriptor stream;
};

// Returns the system's message for errno.
std::string SystemError();

}  // namespace poolwise
