// The errors that poolwise throws. Each message names the value at fault and, where one exists,
// the fix.
#pragma once

#include <stdexcept>

namespace poolwise {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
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
