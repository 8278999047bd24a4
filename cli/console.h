// Handles the terminal: results, notices, the progress bar and Ctrl-C.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "arguments.h"
#include "poolwise/file.h"

namespace poolwise::cli {

class Console {
 public:
  explicit Console(const Arguments& arguments);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { ClearBar(); }

  // Returns the runtime for one long step. Its bar appears after half a second, and only on a
  // terminal.
  Runtime Step(std::string activity = "");
  void Notice(const std::string& message);
  // A warning is shown even with --quiet.
  void Warn(const std::string& message);
  // Prints a report as text or JSON, and writes it as a page if one was asked for.
  void Show(const Report& report);
  void WritePage(const Report& report) const;
  void Print(std::string_view text);

  // Returns whether Ctrl-C, SIGTERM or SIGHUP has arrived.
  static bool Interrupted();
  // Returns whether the interruption was first noticed at least `time` ago.
  static bool InterruptedFor(std::chrono::steady_clock::duration time);
  // By default the process ends within a second of Ctrl-C, whatever it is waiting for.
  static void AllowSlowExit();

 private:
  void DrawBar(const std::string& activity, std::chrono::steady_clock::time_point start,
               double share);
  void ClearBar();

  const Arguments& arguments_;
  bool bar_drawn_ = false;
};

// Writes to standard output, or to the file that -o names, which appears only once it is whole.
class Output {
 public:
  Output(const std::string& path, Console& console);
  void Write(std::string_view text);
  void Finish();

 private:
  Console& console_;
  std::optional<OutputFile> file_;
};

}  // namespace poolwise::cli
