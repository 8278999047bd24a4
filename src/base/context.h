// `Context` provides the one parallel loop, with progress, cancellation and notices.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

#include "poolwise/error.h"
#include "poolwise/runtime.h"

namespace poolwise {

using Clock = std::chrono::steady_clock;

// Thrown by `Check` once a deadline has passed, and caught by whoever set it.
class OutOfTime : public Error {
 public:
  OutOfTime() : Error("out of time") {}
};

// A context stands for one step of a call's work. Its share of the progress bar is filled by the
// time it is destroyed.
class Context {
 public:
  explicit Context(const Runtime& runtime);
  // Takes `share` of the parent's progress, and the earlier of the two deadlines.
  Context(const Context& parent, double share, std::optional<Clock::time_point> deadline = {});
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  // Returns a runtime for work that gives no notices and no progress.
  Runtime Silent() const { return {.threads = threads(), .cancelled = runtime().cancelled}; }
  const Runtime& runtime() const { return runtime_; }
  int threads() const { return threads_; }
  std::optional<Clock::time_point> deadline() const { return deadline_; }

  // Throws Cancelled or OutOfTime. Every loop that can run for long calls it.
  void Check() const;
  // Marks a further `share` of this context's work as finished.
  void Advance(double share) const;
  void Notice(const std::string& message) const;

  // Waits for `mutex`, but not past a cancellation.
  std::unique_lock<std::timed_mutex> Lock(std::timed_mutex& mutex) const;

  // Runs `body` for each index below `count`. Calls may nest, and share the threads.
  void For(std::size_t count, const std::function<void(std::size_t)>& body) const;
  // Works as `For` does, over consecutive ranges of at most `block` indices.
  void ForBlocks(std::size_t count, std::size_t block,
                 const std::function<void(std::size_t, std::size_t)>& body) const;
  // Works as `For` does, and divides this context's progress evenly among the steps.
  void ForSteps(std::size_t count,
                const std::function<void(std::size_t, const Context&)>& body) const;
  // Works as `For` does, but stays on this thread if `operations` are too few to repay waking
  // another.
  void ForWork(std::size_t count, double operations,
               const std::function<void(std::size_t)>& body) const;

 private:
  const Runtime& runtime_;
  const Context* parent_ = nullptr;
  const Context* root_;
  double share_ = 1;
  int threads_;
  std::optional<Clock::time_point> deadline_;
  mutable std::atomic<double> done_ = 0;
  // Only the root context uses these.
  mutable std::mutex callback_mutex_;
  mutable double reported_ = 0;
};

}  // namespace poolwise
