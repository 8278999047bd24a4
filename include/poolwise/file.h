#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace poolwise {

// A file that appears whole or not at all: it is written beside its path and renamed on `Commit`.
// A path that names a device or a pipe is written directly.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(std::string_view bytes);
  void Commit();

 private:
  void Require(bool succeeded) const;

  std::filesystem::path path_;
  std::string draft_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

void WriteFile(const std::filesystem::path& path, std::string_view bytes);
std::string ReadFile(const std::filesystem::path& path);
// False for anything but a regular file, so that no pipe loses bytes to it.
bool FileStartsWith(const std::filesystem::path& path, std::string_view bytes);

}  // namespace poolwise
