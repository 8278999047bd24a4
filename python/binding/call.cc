#include <cxxabi.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <thread>
#include <vector>

#include "binding.h"

namespace poolwise::python {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kPollEvery = std::chrono::milliseconds(50);

// While Python exits, it ends any daemon thread that asks for the GIL by unwinding its stack, which
// aborts a process that has C++ frames there. Such a thread sleeps instead, as from Python 3.14 on.
template <typename Work>
void SleepIfPythonExits(Work work) {
  try {
    work();
  } catch (const abi::__forced_unwind&) {
    while (true) pause();
  }
}

// Python handles signals only on its own thread and under the GIL, so only the caller polls.
class Watcher {
 public:
  explicit Watcher(const Call& call) : call_(call) {}

  void ReleaseGil() { thread_ = PyEval_SaveThread(); }
  void TakeGil() const {
    SleepIfPythonExits([&] { PyEval_RestoreThread(thread_); });
  }

  Runtime MakeRuntime() {
    Runtime runtime{call_.threads, [this] { return Cancelled(); }, nullptr,
                    [this](const std::string& message) { notices_.push_back(message); },
                    Spelling::kPython};
    if (call_.progress) runtime.progress = [this](double share) { share_ = share; };
    return runtime;
  }

  bool Cancelled() {
    if (std::this_thread::get_id() == caller_ && !stopped_ && Clock::now() >= next_poll_) {
      TakeGil();
      try {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (call_.progress) SleepIfPythonExits([&] { (*call_.progress)(share_); });
      } catch (...) {
        failure_ = std::current_exception();
        stopped_ = true;
      }
      ReleaseGil();
      next_poll_ = Clock::now() + kPollEvery;
    }
    return stopped_;
  }

  void ThrowIfStopped() const {
    if (failure_) std::rethrow_exception(failure_);
  }

  void Warn() const {
    for (const std::string& notice : notices_)
      nb::module_::import_("poolwise._call").attr("warn")(ToText(notice));
  }

 private:
  const Call& call_;
  PyThreadState* thread_ = nullptr;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_poll_ = Clock::now() + kPollEvery;
  std::atomic<bool> stopped_ = false;
  std::atomic<double> share_ = 0;
  std::exception_ptr failure_;
  std::vector<std::string> notices_;
};

}  // namespace

void RunReleased(const Call& call, Length length, const std::function<void(const Runtime&)>& work) {
  Watcher watcher(call);
  const Runtime runtime = watcher.MakeRuntime();
  watcher.ReleaseGil();
  try {
    if (length == Length::kShortSteps) {
      work(runtime);
    } else {
      std::future<void> done = std::async(std::launch::async, [&] { work(runtime); });
      while (done.wait_for(kPollEvery) != std::future_status::ready) watcher.Cancelled();
      done.get();
    }
  } catch (...) {
    watcher.TakeGil();
    watcher.ThrowIfStopped();
    throw;
  }
  watcher.TakeGil();
  watcher.ThrowIfStopped();
  watcher.Warn();
}

}  // namespace poolwise::python
