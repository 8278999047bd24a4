#include "poolwise/file.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <random>
#include <sstream>
#include <system_error>

#include "base/fail.h"

namespace poolwise {

OutputFile::OutputFile(const std::filesystem::path& path)
    : path_(path), file_(nullptr, &std::fclose) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    file_.reset(std::fopen(path.c_str(), "wbe"));
    Require(file_ != nullptr);
    return;
  }
  if (exists) path_ = std::filesystem::canonical(path);  // replace a link's target, not the link
  const std::string draft = fmt::format("{}.{:08x}.part", path_.string(), std::random_device()());
  file_.reset(std::fopen(draft.c_str(), "wbxe"));
  Require(file_ != nullptr);
  draft_ = draft;
  if (exists) fchmod(fileno(file_.get()), old.st_mode);  // a private file stays private
}

OutputFile::~OutputFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void OutputFile::Require(bool succeeded) const {
  if (succeeded) return;
  Fail<FileError>("cannot write {}: {}", path_.string(), std::generic_category().message(errno));
}

void OutputFile::Write(std::string_view bytes) {
  Require(std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size());
}

void OutputFile::Commit() {
  Require(std::fflush(file_.get()) == 0);
  if (draft_.empty()) return;
  Require(fsync(fileno(file_.get())) == 0);
  Require(std::rename(draft_.c_str(), path_.c_str()) == 0);
  draft_.clear();
}

void WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.Write(bytes);
  file.Commit();
}

bool FileStartsWith(const std::filesystem::path& path, std::string_view bytes) {
  std::string start(bytes.size(), ' ');
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored))
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == bytes;
}

std::string ReadFile(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) {
    Fail<FileError>("cannot read {}: {}", path.string(), std::generic_category().message(errno));
  }
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

}  // namespace poolwise
