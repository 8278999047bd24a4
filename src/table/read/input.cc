#include "table/read/input.h"

#include <iconv.h>
#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>

#include "base/descriptor.h"
#include "base/fail.h"
#include "table/limits.h"

namespace poolwise {
namespace {

constexpr std::size_t kStep = std::size_t{256} << 10U;

[[noreturn]] void FailToRead(const std::string& name) {
  Fail<FileError>("cannot read {}: {}", name, SystemError());
}

Input::Source FileBytes(const std::string& path, const std::string& name,
                        const ReadOptions& options, const Context& context) {
  if (IsPoolFile(path == "-" ? "/dev/stdin" : path))
    Fail<DataError>("{} is a pool, where a table belongs.", name);
  std::FILE* opened =
      path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rbe");
  if (opened == nullptr) FailToRead(name);
  const std::shared_ptr<std::FILE> file(opened, &std::fclose);
  return [file, name, &options, &context](std::string& out) {
    pollfd ready{fileno(file.get()), POLLIN, 0};
    context.Check();
    while (poll(&ready, 1, 100) <= 0) {
      context.Check();  // A silent pipe must not block Ctrl-C.
      if (options.on_idle) options.on_idle();
    }
    const std::size_t size = out.size();
    out.resize(size + kStep);
    const ssize_t got = read(ready.fd, &out[size], kStep);
    if (got < 0) FailToRead(name);
    out.resize(size + got);
    return got > 0;
  };
}

// zlib's gzread would wait for a full buffer, which a live stream may never fill.
class Gunzip {
 public:
  Gunzip(Input::Source source, std::string packed, std::string name)
      : source_(std::move(source)), packed_(std::move(packed)), name_(std::move(name)) {
    if (inflateInit2(&stream_, MAX_WBITS + 16) != Z_OK) throw std::bad_alloc();
    Offer();
  }
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  bool Read(std::string& out) {
    if (stream_.avail_in == 0 && (stream_.avail_out > 0 || member_ended_)) {
      packed_.clear();
      if (!source_(packed_)) {
        if (!member_ended_) Fail<FileError>("{} is cut short: its gzip data ends early.", name_);
        return false;
      }
      Offer();
    }
    if (member_ended_) inflateReset(&stream_);
    const std::size_t size = out.size();
    out.resize(size + kStep);
    stream_.next_out = reinterpret_cast<Bytef*>(&out[size]);
    stream_.avail_out = kStep;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    member_ended_ = status == Z_STREAM_END;
    if (status != Z_OK && status != Z_BUF_ERROR && !member_ended_) {
      Fail<FileError>("{} is damaged: its gzip data is not valid.", name_);
    }
    out.resize(out.size() - stream_.avail_out);
    unpacked_bytes_ += out.size() - size;
    if (unpacked_bytes_ >
        std::max(limits::kFreelyDecompressedBytes, limits::kExpansion * packed_bytes_)) {
      Fail<DataError>("{} expands over {} times, to more than 1 GB. Decompress it first.", name_,
                      limits::kExpansion);
    }
    return true;
  }

 private:
  void Offer() {
    stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
    stream_.avail_in = packed_.size();
    packed_bytes_ += packed_.size();
  }

  Input::Source source_;
  std::string packed_;
  std::string name_;
  z_stream stream_{};
  bool member_ended_ = false;
  std::size_t packed_bytes_ = 0;
  std::size_t unpacked_bytes_ = 0;
};

std::shared_ptr<void> OpenConverter(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    Fail<OptionError>("unknown {} {}; `iconv --list` shows the names",
                      Mention(&ReadOptions::encoding), Quoted(encoding));
  }
  return {converter, &iconv_close};
}

// Moves every whole letter from `raw` to `out`. False on bytes that are not a letter.
bool Transcode(void* converter, std::string& raw, std::string& out) {
  char* from = raw.data();
  std::size_t left = raw.size();
  std::size_t room = 4 * left;
  out.resize(out.size() + room);
  char* to = out.data() + out.size() - room;
  const bool valid =
      iconv(converter, &from, &left, &to, &room) != static_cast<std::size_t>(-1) || errno == EINVAL;
  out.resize(out.size() - room);
  raw.erase(0, raw.size() - left);
  return valid;
}

// Some converters hold a letter back, in case an accent follows it.
void Flush(void* converter, std::string& out) {
  std::array<char, 16> last{};
  char* to = last.data();
  std::size_t room = last.size();
  iconv(converter, nullptr, nullptr, &to, &room);
  out.append(last.data(), to);
}

}  // namespace

bool IsUtf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte > 0 && byte < 0x80; })) {
    return true;
  }
  thread_local const std::shared_ptr<void> converter = OpenConverter("UTF-8");
  std::string raw(text);
  std::string out;
  return !text.contains('\0') && Transcode(converter.get(), raw, out) && raw.empty();
}

Input::Input(const std::string& path, const ReadOptions& options, const Context& context)
    : name_(path == "-" ? "standard input" : path),
      source_(FileBytes(path, name_, options, context)) {
  const std::string& encoding = options.encoding;
  Fill(2);
  if (held().starts_with("\x1F\x8B")) {
    const auto gunzip = std::make_shared<Gunzip>(source_, std::exchange(buffer_, {}), name_);
    source_ = [gunzip](std::string& out) { return gunzip->Read(out); };
  }
  if (encoding.empty()) return;
  source_ = [converter = OpenConverter(encoding), source = source_, name = name_, encoding,
             raw = std::exchange(buffer_, {}), started = false](std::string& out) mutable {
    const bool more = !std::exchange(started, true) || source(raw);
    if (!Transcode(converter.get(), raw, out) || (!more && !raw.empty())) {
      Fail<DataError>("{} is not valid {}. Name its real encoding with {}.", name, encoding,
                      Mention(&ReadOptions::encoding));
    }
    if (!more) Flush(converter.get(), out);
    return more;
  };
  ended_ = false;
}

void Input::Fill(std::size_t size) {
  if (held().size() >= size) return;
  buffer_.erase(0, std::exchange(consumed_, 0));
  // Growing by doubling would fault in twice the pages.
  buffer_.reserve(std::min(size, limits::kLineBytes) + kStep);
  while (!ended_ && buffer_.size() < size) ended_ = !source_(buffer_);
  if (!buffer_.empty()) line_ended_ = buffer_.back() == '\n' || buffer_.back() == '\r';
}

void Input::FillMore(bool wait) {
  const std::size_t enough =
      std::min(2 * held().size(), std::max(held().size(), limits::kLineBytes)) + 1;
  std::size_t searched = 0;
  do {
    // A carriage return counts only once the next byte shows that no line feed follows it.
    searched = held().size() - (held().ends_with('\r') ? 1 : 0);
    Fill(wait ? enough : held().size() + 1);
  } while (!ended_ && held().size() < enough &&
           held().find_first_of("\r\n", searched) == std::string_view::npos);
}

}  // namespace poolwise
