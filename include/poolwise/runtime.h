#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "poolwise/error.h"

namespace poolwise {

// Controls how a call runs, but never changes its result. Callbacks may come from any thread.
struct Runtime {
  // Zero uses every core that the process may use, within a container's CPU quota.
  int threads = 0;
  // It is polled many times a second, so keep it cheap. If it returns true, the call throws
  // `Cancelled`.
  std::function<bool()> cancelled;
  // It receives the finished share of the call, from 0 to 1, from one thread at a time.
  std::function<void(double)> progress;
  // It receives what the user should know about a call that succeeds, from one thread at a time.
  std::function<void(const std::string&)> notice;
  Spelling spelling = Spelling::kCpp;  // Notices name options in this spelling.
};

// Returns the library's version, such as "0.1.0".
std::string_view Version();

// Returns the instruction set in use, such as "AVX2". The environment variable POOLWISE_SIMD can
// name a lower one.
std::string_view InstructionSet();

}  // namespace poolwise
