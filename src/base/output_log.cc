#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/record.h"
#include "poolwise/file.h"

namespace poolwise {
namespace {

constexpr std::size_t kNowhere = std::string::npos;

Descriptor OpenLog(const Destination& to) {
  constexpr mode_t kEveryone = 0666;
  if (to.stream) return {};
  Descriptor file = Descriptor::Open(to.path, O_WRONLY | O_CREAT | O_APPEND, kEveryone);
  to.Require(static_cast<bool>(file));
  if (flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    Fail<FileError>("another stream is writing {}; stop it, or write elsewhere", to.name);
  if (!to.existing) to.SyncFolder();
  return file;
}

}  // namespace

// What earlier runs left in a log's file.
class EarlierLines {
 public:
  struct Count {
    std::size_t lines;
    std::size_t end;  // Where the last whole line ends.
  };

  // A stream can be read back only if the shell opened a file to append to.
  explicit EarlierLines(const Destination& to) : to_(to) {
    const bool appends = to.stream && S_ISREG(to.stream.Status().st_mode) &&
                         (fcntl(to.stream.number(), F_GETFL) & O_APPEND) != 0;
    if (appends || !to.stream) file_ = Descriptor::Open(to.path, O_RDONLY);
  }

  bool readable() const { return static_cast<bool>(file_); }
  std::size_t size() const { return file_.Status().st_size; }

  std::string Read(std::size_t offset, std::size_t size) const {
    std::optional<std::string> bytes = file_.ReadAt(offset, size);
    to_.Require(bytes.has_value());
    return std::move(*bytes);
  }

  // An offset, and a hash of the bytes just before it, which tells this file from another.
  std::string MarkAt(std::size_t offset) const {
    constexpr std::size_t kHashedBytes = 4096;
    const std::size_t size = std::min(offset, kHashedBytes);
    return fmt::format("{} {:x}", offset, Hash(Read(offset - size, size)));
  }

  std::optional<std::size_t> Find(std::string_view mark) const {
    std::size_t offset = 0;
    std::from_chars(mark.data(), mark.data() + mark.size(), offset);
    const bool fits = readable() && offset <= size() && MarkAt(offset) == mark;
    return fits ? std::optional(offset) : std::nullopt;
  }

  Count CountFrom(std::size_t offset) const {
    constexpr std::size_t kStepBytes = std::size_t{1} << 20U;
    Count count{0, offset};
    for (; offset < size(); offset += kStepBytes) {
      const std::string text = Read(offset, kStepBytes);
      count.lines += std::ranges::count(text, '\n');
      if (const std::size_t last = text.rfind('\n'); last != kNowhere)
        count.end = offset + last + 1;
    }
    return count;
  }

 private:
  const Destination& to_;
  Descriptor file_;
};

class OutputLog::State {
 public:
  State(const std::filesystem::path& path, Start start, std::string_view mark,
        std::string_view header)
      : to_(path), file_(OpenLog(to_)), earlier_(to_) {
    if (start == Start::kAfresh && !to_.stream) Truncate(0);
    const std::optional<std::size_t> marked = earlier_.Find(mark);
    if (start == Start::kAfresh || earlier_.size() == 0) {
      Write(header);
      return;
    }
    const std::string first = earlier_.Read(0, header.size());
    if (!header.starts_with(first) && !to_.stream) {
      Fail<OptionError>("{} has other columns; resume with the same flags, or write elsewhere",
                        to_.name);
    }
    if (marked && start == Start::kReplay) {
      replayed_ = marked;
    } else if (marked) {
      Truncate(start == Start::kRewind ? *marked : earlier_.CountFrom(*marked).end);
    } else if (header.starts_with(first) && first != header) {
      Write(header.substr(first.size()));
    } else {
      // The last line is not known to be a cut one of ours, so it is ended and not removed.
      if (earlier_.Read(earlier_.size() - 1, 1) != "\n") Write("\n");
      if (first != header) Write(header);
    }
  }

  // What an earlier run wrote stays where it is for as long as it agrees, so that a program which
  // follows the file sees no line twice.
  void Write(std::string_view text) {
    if (replayed_) {
      const std::string old = earlier_.Read(*replayed_, text.size());
      const auto agreed = std::ranges::mismatch(old, text).in1 - old.begin();
      std::size_t same = text.substr(0, agreed).rfind('\n');
      same = same == kNowhere ? 0 : same + 1;
      *replayed_ += same;
      text.remove_prefix(same);
      if (text.empty()) return;
      // The whole lines that remain may be another program's, so only a cut one goes.
      Truncate(earlier_.CountFrom(*std::exchange(replayed_, std::nullopt)).end);
    }
    to_.Require(out().Write(text));
  }

  bool replaying() const { return replayed_ && *replayed_ < earlier_.size(); }

  std::string Mark() const {
    if (!earlier_.readable()) return "";
    to_.Require(fdatasync(out().number()) == 0);
    return earlier_.MarkAt(replayed_.value_or(earlier_.size()));
  }

 private:
  const Descriptor& out() const { return to_.stream ? to_.stream : file_; }
  void Truncate(std::size_t size) const {
    to_.Require(ftruncate(out().number(), static_cast<off_t>(size)) == 0);
  }

  Destination to_;
  Descriptor file_;
  EarlierLines earlier_;
  std::optional<std::size_t> replayed_;  // How far the earlier lines have been written again.
};

OutputLog::OutputLog(const std::filesystem::path& path, Start start, std::string_view mark,
                     std::string_view header)
    : state_(std::make_unique<State>(path, start, mark, header)) {}
OutputLog::~OutputLog() = default;
void OutputLog::Write(std::string_view lines) { state_->Write(lines); }
bool OutputLog::replaying() const { return state_->replaying(); }
std::string OutputLog::Mark() const { return state_->Mark(); }

std::optional<std::size_t> OutputLog::LinesAfter(const std::filesystem::path& path,
                                                 std::string_view mark) {
  if (mark.empty()) return std::nullopt;
  const Destination to(path);
  const EarlierLines earlier(to);
  const std::optional<std::size_t> marked = earlier.Find(mark);
  return marked ? std::optional(earlier.CountFrom(*marked).lines) : std::nullopt;
}

}  // namespace poolwise
