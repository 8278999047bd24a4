// Reads and writes files without losing data.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace poolwise {

// Says who besides its owner may read a file. Whatever holds rows of a private file stays private.
struct Readers {
  // Returns who may read `path`, which is everyone unless it is a regular file closed to some.
  static Readers Of(const std::filesystem::path& path);
  static Readers OwnerOnly() { return {.everyone = false}; }
  // Returns the readers whom both allow.
  Readers operator&(const Readers& other) const;
  // Returns the permission bits of `mode` that a file of the group `file_group` may keep.
  std::uint32_t Limit(std::uint32_t mode, std::uint32_t file_group) const;

  bool everyone = true;
  std::optional<std::uint32_t> group;  // It matters only if not everyone may read.
};

// Writes a file that appears whole or not at all. A file that is replaced keeps its links, its
// owner and its mode. A device, a pipe or a name such as /dev/stdout is written to directly.
class OutputFile {
 public:
  // Throws FileError if the path cannot be written, and OptionError if it holds a pool.
  explicit OutputFile(const std::filesystem::path& path, const Readers& readers = {});
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  void Write(std::string_view bytes);
  // Once this returns, the file survives a power cut.
  void Commit();

 private:
  class State;
  std::unique_ptr<State> state_;
};

void WriteFile(const std::filesystem::path& path, std::string_view bytes,
               const Readers& readers = {});

// Adds lines to a file during a long run, so that a later run can continue it. A name such as
// /dev/stdout is never emptied, and can be continued only if the shell opened it to append.
class OutputLog {
 public:
  enum class Start : std::uint8_t {
    kAfresh,  // Empty the file.
    kAppend,  // Add to the whole lines that are there.
    kReplay,  // The lines after the mark will be written again, and must not appear twice.
    kRewind,  // Remove what follows the mark.
  };

  // `mark` comes from `Mark` in an earlier run, or is empty. A mark that does not fit the file is
  // ignored. `header` is the line that the file starts with, if it has one. Throws OptionError, and
  // leaves the file as it is, if it starts with another.
  OutputLog(const std::filesystem::path& path, Start start, std::string_view mark,
            std::string_view header);
  OutputLog(const OutputLog&) = delete;
  OutputLog& operator=(const OutputLog&) = delete;
  ~OutputLog();

  // Counts the whole lines after `mark`, or returns nothing if the mark does not fit the file.
  static std::optional<std::size_t> LinesAfter(const std::filesystem::path& path,
                                               std::string_view mark);

  void Write(std::string_view lines);
  // Returns whether lines of an earlier run are still waiting to be written again.
  bool replaying() const;
  // Syncs the file to disk, and returns a mark of its end from which a later run can continue.
  std::string Mark() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

// Closing any descriptor of a file drops every lock that the process has on it. So these three let
// SQLite do the reading, and whatever opens a file by itself must ask `IsPoolFile` first.
std::string ReadFile(const std::filesystem::path& path);
// Reads at most `size` bytes. It reads only regular files, so that a pipe never loses bytes.
std::string ReadFileStart(const std::filesystem::path& path, std::size_t size);
bool IsPoolFile(const std::filesystem::path& path);

}  // namespace poolwise
