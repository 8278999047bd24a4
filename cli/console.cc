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
  // A second signal ends the process at once, except SIGHUP, which a closing terminal may send
  // twice.
  if (signal == SIGALRM || (interrupted.exchange(true) && signal != SIGHUP)) _exit(128 + SIGINT);
  if (!slow_exit) alarm(1);
}

// After a hang-up there is no terminal to write to, and that must not stop the last checkpoint.
void Say(const std::string& text) { static_cast<void>(std::fputs(text.c_str(), stderr)); }

}  // namespace

Console::Console(const Arguments& arguments) : arguments_(arguments) {
  for (const int signal : {SIGINT, SIGTERM, SIGALRM})
    static_cast<void>(std::signal(signal, OnSignal));
  // Under nohup, a hang-up stays ignored.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) static_cast<void>(std::signal(SIGHUP, OnSignal));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));  // the write then fails with a message
}

bool Console::Interrupted() { return interrupted; }
bool Console::InterruptedFor(std::chrono::steady_clock::duration time) {
  if (!interrupted) return false;
  static const auto noticed = std::chrono::steady_clock::now();
  return std::chrono::steady_clock::now() - noticed >= time;
}
void Console::AllowSlowExit() { slow_exit = true; }

Runtime Console::Step(std::string activity) {
  Runtime runtime{.threads = arguments_.threads,
                  .cancelled = Interrupted,
                  .notice = [this](const std::string& message) { Notice(message); },
                  .spelling = Spelling::kCommandLine};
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
  Say(fmt::format(
      "\r{} [{:<{}}] {:3.0f}%, about {} left\x1b[K", activity,
      std::string(static_cast<int>(share * kWidth), '='), kWidth, 100 * share,
      left < 90 ? fmt::format("{:.0f} s", left + 0.5) : fmt::format("{:.0f} min", left / 60)));
  bar_drawn_ = true;
}

void Console::ClearBar() {
  if (std::exchange(bar_drawn_, false)) Say("\r\x1b[K");
}

void Console::Notice(const std::string& message) {
  if (arguments_.quiet) return;
  ClearBar();
  Say(fmt::format("note: {}\n", Printable(message)));
}

void Console::Warn(const std::string& message) {
  ClearBar();
  Say(fmt::format("warning: {}\n", Printable(message)));
}

void Console::WritePage(const Report& report) const {
  if (!arguments_.report.empty()) WriteFile(arguments_.report, report.Html(arguments_.line));
}

void Console::Show(const Report& report) {
  WritePage(report);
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
