#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

namespace fs = std::filesystem;

bool SameFile(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty() || a == "-") return false;
  std::error_code ignored;
  if (fs::exists(a, ignored))
    return fs::is_regular_file(a, ignored) &&
           fs::equivalent(a, b == "-" ? "/dev/stdin" : b, ignored);
  return fs::weakly_canonical(fs::absolute(a), ignored) ==
         fs::weakly_canonical(fs::absolute(b), ignored);
}

// This runs before any work, so that an hour of training is not lost to a mistyped folder.
void CheckOutputs(const Arguments& a) {
  std::vector<std::string> taken = {a.data.empty() && a.command == RunStream ? "-" : a.data,
                                    a.store, a.model, a.background};
  for (const std::string* path : {&a.output, &a.report, &a.events, &a.checkpoint}) {
    const std::string& output = *path;
    if (output.empty()) continue;
    if (output == "-") {
      constexpr std::array kPrintRows = {RunPredict, RunStream, RunSuggest, RunExplain};
      if (path == &a.output && std::ranges::contains(kPrintRows, a.command)) continue;
      throw OptionError("only predictions can go to standard output; give a file's path");
    }
    if (std::ranges::any_of(taken,
                            [&](const std::string& other) { return SameFile(output, other); })) {
      throw OptionError(fmt::format(
          "{} is already an input or an output of this command; write to another path", output));
    }
    if (!fs::exists(output) || fs::is_regular_file(output) || fs::is_directory(output))
      const OutputFile unused(output);  // It throws if the path cannot be written.
    taken.push_back(output);
  }
}

int Run(int argc, const char* const* argv) {
  Arguments arguments;
  if (const std::optional<int> code = Parse(argc, argv, arguments)) return *code;
  arguments.line = fmt::format("poolwise {}", fmt::join(std::span(argv, argc).subspan(1), " "));
  arguments.train.Validate();
  arguments.pool.Validate();
  CheckOutputs(arguments);
  if (arguments.command != RunInspect &&
      (Pool::Recognizes(arguments.data) || Model::Recognizes(arguments.data))) {
    throw OptionError(arguments.data +
                      " is a pool or a model, where a table belongs. See --help for the order.");
  }
  Console console(arguments);
  arguments.command(arguments, console);
  return 0;
}

int Fail(std::string_view message, int code) noexcept try {
  fmt::print(stderr, "error: {}\n", Render(message, Spelling::kCommandLine));
  return code;
} catch (...) {
  return code;
}

}  // namespace
}  // namespace poolwise::cli

int main(int argc, char** argv) {
  using poolwise::cli::Fail;
  try {
    return poolwise::cli::Run(argc, argv);
  } catch (const poolwise::OptionError& error) {
    return Fail(error.message(), 2);
  } catch (const poolwise::Cancelled&) {
    return Fail("interrupted", 130);
  } catch (const poolwise::Error& error) {
    return Fail(error.message(), 1);
  } catch (const std::bad_alloc&) {
    return Fail("out of memory; use fewer rows or columns", 1);
  } catch (const std::exception& error) {
    return Fail(error.what(), 1);
  }
}
