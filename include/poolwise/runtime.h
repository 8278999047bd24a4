#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "poolwise/error.h"

namespace poolwise {

// How a call runs. Nothing here changes its result. Callbacks may come from any thread.
struct Runtime {
  // Zero uses every core that the process may use, within a container's CPU quota.
  int threads = 0;
  // Polled many times a second, so keep it cheap. Returning true throws `Cancelled`.
  std::function<bool()> cancelled;
  // Receives the finished share of the call, from 0 to 1. Never called twice at once.
  std::function<void(double)> progress;
  // Receives what the user should know about a call that succeeds. Never called twice at once.
  std::function<void(const std::string&)> notice;
  Spelling spelling = Spelling::kCpp;  // How notices name options.
};

// The library's version, such as "0.1.0".
std::string_view Version();

// The instruction set in use, such as "AVX2". The variable POOLWISE_SIMD can name a lower one.
std::string_view InstructionSet();

}  // namespace poolwise
