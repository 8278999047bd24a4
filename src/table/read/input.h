// The bytes of a file or of standard input, decompressed and converted to UTF-8.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/context.h"
#include "poolwise/read.h"

namespace poolwise {

// A file's format is judged by this much of it.
inline constexpr std::size_t kHeadBytes = std::size_t{64} << 10U;

bool IsUtf8(std::string_view text);

// A source of bytes that holds what has been read until it is consumed.
class Input {
 public:
  // Appends what is ready, waiting only if nothing is. Returns false at the end.
  using Source = std::function<bool(std::string&)>;

  Input(const std::string& path, const ReadOptions& options, const Context& context);

  const std::string& name() const { return name_; }
  std::string_view held() const { return std::string_view(buffer_).substr(consumed_); }
  bool ended() const { return ended_; }
  // Reads until `size` bytes are held or the input ends. Invalidates views of `held`.
  void Fill(std::size_t size);
  // Reads more when a record has not ended. It doubles what is held, so that a long record is not
  // searched again and again. Unless told to `wait`, it stops at the first line break that arrives.
  void FillMore(bool wait);
  // Whether the input has ended in the middle of a line, and all of it has been consumed.
  bool ended_mid_line() const { return ended_ && held().empty() && !line_ended_; }
  // The views stay valid until the next `Fill`.
  void Consume(std::size_t size) { consumed_ += size; }

 private:
  std::string name_;
  Source source_;
  std::string buffer_;
  std::size_t consumed_ = 0;
  bool ended_ = false;
  bool line_ended_ = true;
};

}  // namespace poolwise
