// The errors that poolwise throws. Each message names the value at fault and, where one exists,
// the fix.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace poolwise {

// `text` with the characters that could steer a terminal written out, as in \x1b. Keeps line feeds.
// Errors and notices have been through it already.
std::string Printable(std::string_view text);

// How a message writes the name of an option: `time_limit_seconds`, --time-limit or time_limit.
enum class Spelling : std::uint8_t { kCommandLine, kPython, kCpp };

// A phrase in all three spellings, to be put in a message.
std::string Spelled(std::string_view command_line, std::string_view python, std::string_view cpp);
// A message with each such phrase in one spelling, and made printable.
std::string Render(std::string_view message, Spelling spelling);

// `what` gives the message as C++ spells it.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view message)
      : std::runtime_error(Render(message, Spelling::kCpp)),
        message_(std::make_shared<const std::string>(message)) {}

  // The message before it is rendered.
  const std::string& message() const { return *message_; }

 private:
  std::shared_ptr<const std::string> message_;  // Copying an exception must not throw.
};

// An option is out of range or contradicts another. Thrown before any work starts.
class OptionError : public Error {
 public:
  using Error::Error;
};

// The rows cannot be used as they are.
class DataError : public Error {
 public:
  using Error::Error;
};

// A file cannot be read or written, or is not what it should be.
class FileError : public Error {
 public:
  using Error::Error;
};

// Another writer changed a pool under a call. Calls start again by themselves, and throw this only
// if that keeps happening.
class PoolChanged : public FileError {
 public:
  PoolChanged() : FileError("the pool changed while it was being read; try again") {}
};

// `Runtime::cancelled` returned true. Nothing stored has changed.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace poolwise
