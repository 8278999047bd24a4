#include "console.h"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <utility>

#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

// NOLINTBEGIN(cppcoreguidelines-avoid-non-const-global-variables): a signal handler sees no others
std::atomic<bool> interrupted = false;
std::atomic<bool> slow_exit = false;
// NOLINTEND(cppcoreguidelines-avoid-non-const-global-variables)

void OnSignal(int signal) {
  if (signal == SIGALRM || interrupted.exchange(true)) _exit(128 + SIGINT);
  if (!slow_exit) alarm(1);
}

}  // namespace

Console::Console(const Arguments& arguments) : arguments_(arguments) {
  for (const int signal : {SIGINT, SIGTERM, SIGALRM})
    static_cast<void>(std::signal(signal, OnSignal));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // the write then fails with a message
}

bool Console::Interrupted() { return interrupted; }
void Console::AllowSlowExit() { slow_exit = true; }

Runtime Console::Step(std::string activity) {
  Runtime runtime{.threads = arguments_.threads,
                  .cancelled = Interrupted,
                  .notice = [this](const std::string& message) { Notice(message); }};
  if (!activity.empty() && !arguments_.quiet && isatty(STDERR_FILENO) != 0) {
    runtime.progress = [this, activity = std::move(activity),
                        start = std::chrono::steady_clock::now()](double share) {
      DrawBar(activity, start, share);
    };
  }
  return runtime;
}

void Console::DrawBar(const std::string& activity, std::chrono::steady_clock::time_point start,
                      double share) {
  constexpr int kWidth = 30;
  const double seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  if (seconds < 0.5) return;
  const double left = seconds * (1 - share) / share;
  fmt::print(
      stderr, "\r{} [{:<{}}] {:3.0f}%, about {} left\x1b[K", activity,
      std::string(static_cast<int>(share * kWidth), '='), kWidth, 100 * share,
      left < 90 ? fmt::format("{:.0f} s", left + 0.5) : fmt::format("{:.0f} min", left / 60));
  bar_drawn_ = true;
}

void Console::ClearBar() {
  if (std::exchange(bar_drawn_, false)) static_cast<void>(std::fputs("\r\x1b[K", stderr));
}

void Console::Notice(const std::string& message) {
  if (arguments_.quiet) return;
  ClearBar();
  fmt::print(stderr, "note: {}\n", Printable(message));
}

void Console::Warn(const std::string& message) {
  ClearBar();
  fmt::print(stderr, "warning: {}\n", Printable(message));
}

void Console::Show(const Report& report) {
  if (!arguments_.report.empty()) WriteFile(arguments_.report, report.Html());
  Print(arguments_.json ? report.Json() : report.Text());
}

void Console::Print(std::string_view text) {
  ClearBar();
  const std::string safe = isatty(STDOUT_FILENO) != 0 ? Printable(text) : "";
  if (!safe.empty()) text = safe;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw FileError("cannot write to standard output");
  }
}

Output::Output(const std::string& path, Console& console) : console_(console) {
  if (!path.empty() && path != "-") file_.emplace(path);
}

void Output::Write(std::string_view text) { file_ ? file_->Write(text) : console_.Print(text); }

void Output::Finish() {
  if (file_) file_->Commit();
}

}  // namespace poolwise::cli
