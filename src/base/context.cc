#include "base/context.h"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <unistd.h>

#include <algorithm>
#include <exception>

#include "base/cores.h"
#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

// oneTBB's workers do not survive a fork, and its locks may have been held by one of them.
bool ForkedAfterUse() {
  static const pid_t first_user = getpid();
  return getpid() != first_user;
}

void RunInArena(int threads, const std::function<void()>& work) {
  if (tbb::this_task_arena::max_concurrency() == threads) {
    work();
    return;
  }
  thread_local tbb::task_arena arena;
  if (!arena.is_active() || arena.max_concurrency() != threads) {
    arena.terminate();
    arena.initialize(threads);
  }
  arena.execute(work);
}

}  // namespace

Context::Context(const Runtime& runtime)
    : runtime_(runtime),
      root_(this),
      threads_(runtime.threads == 0 ? UsableCores() : std::min(runtime.threads, UsableCores())) {
  if (runtime.threads < 0) {
    Fail<OptionError>("threads is {}; give a positive number, or 0 for all cores", runtime.threads);
  }
}

Context::Context(const Context& parent, double share, std::optional<Clock::time_point> deadline)
    : runtime_(parent.runtime_),
      parent_(&parent),
      root_(parent.root_),
      share_(share),
      threads_(parent.threads_),
      deadline_(parent.deadline_) {
  if (deadline) deadline_ = std::min(*deadline, deadline_.value_or(*deadline));
}

Context::~Context() {
  // The next `Advance` reports this progress, because a destructor must not call a callback that
  // may throw.
  double share = std::max(0.0, 1 - done_.load());
  for (const Context* step = this; step->parent_ != nullptr; step = step->parent_) {
    share *= step->share_;
    step->parent_->done_ += share;
  }
}

void Context::Check() const {
  if (runtime_.cancelled && runtime_.cancelled()) throw Cancelled();
  if (deadline_ && Clock::now() > *deadline_) throw OutOfTime();
}

void Context::Advance(double share) const {
  if (!runtime_.progress) return;
  const double done = done_ += share;
  if (parent_ != nullptr) {
    parent_->Advance(share * share_);
    return;
  }
  const std::unique_lock lock(callback_mutex_, std::try_to_lock);
  if (lock && done >= reported_ + 0.002) {
    reported_ = done;
    runtime_.progress(std::min(done, 1.0));
  }
}

void Context::Notice(const std::string& message) const {
  if (!runtime_.notice) return;
  const std::scoped_lock lock(root_->callback_mutex_);
  runtime_.notice(Render(message, runtime_.spelling));
}

std::unique_lock<std::timed_mutex> Context::Lock(std::timed_mutex& mutex) const {
  constexpr std::chrono::milliseconds kPollEvery{20};
  std::unique_lock lock(mutex, std::try_to_lock);
  // The thread sanitizer does not know the call that waits on the steady clock.
  while (!lock && !lock.try_lock_until(std::chrono::system_clock::now() + kPollEvery)) Check();
  return lock;
}

void Context::For(std::size_t count, const std::function<void(std::size_t)>& body) const {
  if (threads_ == 1 || count <= 1 || ForkedAfterUse()) {
    for (std::size_t i = 0; i < count; ++i) {
      Check();
      body(i);
    }
    return;
  }
  // Threads take indices in order, so a caller can put its longest work first. The first failure
  // in that order is the one thrown, as on one thread.
  std::atomic<std::size_t> next = 0;
  std::mutex failure_mutex;
  std::size_t failed_at = count;
  std::exception_ptr failure;
  const auto take = [&](std::size_t /*worker*/) {
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        Check();
        body(i);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failure_mutex);
        if (i < failed_at) failure = std::current_exception();
        failed_at = std::min(failed_at, i);
      }
    }
  };
  RunInArena(threads_, [&] {
    // If the host program cancels a task of its own that made this call, oneTBB would skip the
    // loop without a word, unless the loop's group is isolated.
    tbb::task_group_context group(tbb::task_group_context::isolated);
    tbb::parallel_for(std::size_t{0}, std::min<std::size_t>(count, threads_), take,
                      tbb::simple_partitioner(), group);
  });
  if (failure) std::rethrow_exception(failure);
}

void Context::ForBlocks(std::size_t count, std::size_t block,
                        const std::function<void(std::size_t, std::size_t)>& body) const {
  For(DivideUp(count, block),
      [&](std::size_t i) { body(i * block, std::min(count, (i + 1) * block)); });
}

void Context::ForSteps(std::size_t count,
                       const std::function<void(std::size_t, const Context&)>& body) const {
  For(count, [&](std::size_t i) {
    body(i, Context(*this, 1 / static_cast<double>(count)));
    Advance(0);
  });
}

void Context::ForWork(std::size_t count, double operations,
                      const std::function<void(std::size_t)>& body) const {
  constexpr double kWorthAThread = 2e6;
  if (operations >= kWorthAThread) {
    For(count, body);
    return;
  }
  Check();
  for (std::size_t i = 0; i < count; ++i) body(i);
}

std::string_view Version() { return POOLWISE_VERSION; }

}  // namespace poolwise
