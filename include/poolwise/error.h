// These are the errors that poolwise throws. Each message names the value at fault and, where one
// exists, the fix.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace poolwise {

// Escapes the characters that could steer a terminal, as in \x1b, but keeps line feeds. Errors and
// notices are already escaped.
std::string Printable(std::string_view text);

// A message can name an option as --time-limit, `time_limit` or `time_limit_seconds`, to suit the
// command line, Python or C++.
enum class Spelling : std::uint8_t { kCommandLine, kPython, kCpp };

// Packs a phrase's three spellings into one string, to be put in a message.
std::string Spelled(std::string_view command_line, std::string_view python, std::string_view cpp);
// Picks one spelling for each `Spelled` phrase in a message, and makes the result printable.
std::string Render(std::string_view message, Spelling spelling);

// `what` gives the message as C++ spells it.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view message)
      : std::runtime_error(Render(message, Spelling::kCpp)),
        message_(std::make_shared<const std::string>(message)) {}

  // Returns the message with all its spellings, for `Render`.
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
