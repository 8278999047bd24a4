// The errors that poolwise throws. Each message names the value at fault and, where one exists,
// the fix.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace poolwise {

// `text` with the characters that could steer a terminal written out, as in \x1b. Keeps line feeds.
// Errors and notices have been through it already.
std::string Printable(std::string_view text);

class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view message) : std::runtime_error(Printable(message)) {}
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

// `Runtime::cancelled` returned true. Nothing stored has changed.
class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

}  // namespace poolwise
