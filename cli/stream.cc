#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

using Clock = std::chrono::steady_clock;

// A file that grows as the stream runs, and that a resumed stream adds to. It is first touched when
// there are rows, so a run that never starts leaves it as it was.
class Log {
 public:
  Log(std::string path, bool resumed) : path_(std::move(path)), resumed_(resumed) {}

  // A header is written only if the file does not have it yet.
  void Write(std::string_view text, bool starts_with_header = false) {
    if (!file_.is_open()) {
      std::string header;
      if (resumed_ && starts_with_header && std::filesystem::is_regular_file(path_) &&
          std::getline(std::ifstream(path_), header)) {
        if (!text.starts_with(header + '\n'))
          throw OptionError(path_ +
                            " has other columns; resume with the same flags, or write elsewhere");
        text.remove_prefix(header.size() + 1);
      }
      file_.open(path_, std::ios::binary | (resumed_ ? std::ios::app : std::ios::trunc));
    }
    if (!(file_ << text << std::flush)) throw FileError("cannot write " + path_);
  }

 private:
  std::string path_;
  bool resumed_;
  std::ofstream file_;
};

class Session {
 public:
  Session(const Arguments& arguments, Console& console, Stream stream, bool resumed)
      : arguments_(arguments),
        console_(console),
        stream_(std::move(stream)),
        writer_({arguments.json, arguments.probabilities}) {
    if (!arguments.events.empty()) events_.emplace(arguments.events, resumed);
    if (!arguments.output.empty() && arguments.output != "-")
      output_.emplace(arguments.output, resumed);
    if (stream_.PoolHasChanged()) {
      console.Warn(
          fmt::format("{} differs from the pool in {}, which is the one in use; delete the "
                      "checkpoint to start afresh",
                      arguments.store, arguments.checkpoint));
    }
  }

  void Run() {
    const std::string path = arguments_.data.empty() ? "-" : arguments_.data;
    ReadOptions options = BatchOptions(arguments_, stream_.schema());
    options.tolerant = true;
    options.live = path == "-" || !std::filesystem::is_regular_file(path);
    std::optional<TableReader> trial;
    if (!options.live) trial.emplace(path, options);
    std::size_t skip = stream_.StartInput(trial ? &*trial : nullptr);
    if (const std::size_t rows = stream_.summary().rows; rows > 0) {
      console_.Notice(
          skip > 0 ? fmt::format("resuming after row {} of {}", skip, path)
                   : fmt::format("resuming after {} earlier rows; all of {} is new", rows, path));
    }

    Runtime reading = console_.Step();
    reading.notice = [this](const std::string& message) { console_.Warn(message); };
    TableReader reader(path, options, reading);
    constexpr std::size_t kRowsPerStep = 4096;
    while (const std::optional<Table> block = reader.Next()) {
      const Dataset data = Assign(*block);
      const std::size_t first = std::min(skip, block->rows());
      skip -= first;
      for (std::size_t begin = first; begin < block->rows(); begin += kRowsPerStep) {
        if (Console::Interrupted()) throw Cancelled();
        Process(*block, data, begin, std::min(block->rows(), begin + kRowsPerStep));
      }
    }
  }

  void Finish() {
    for (const std::string& notice : filled_.Notices()) console_.Notice(notice);
    SaveCheckpoint();
    if (!arguments_.report.empty())
      WriteFile(arguments_.report, Describe(stream_.summary()).Html());
  }

 private:
  Dataset Assign(const Table& block) const {
    const std::optional<Schema>& schema = stream_.schema();
    return AssignRoles(block, arguments_.roles, console_.Step(), schema ? &*schema : nullptr);
  }

  // Never cancelled midway, so that a checkpoint always matches what has been written.
  void Process(const Table& block, Dataset data, std::size_t begin, std::size_t end) {
    data.features = data.features.Slice(begin, end);
    if (data.labels) data.labels = data.labels->Slice(begin, end);
    const StreamOutput result = stream_.Process(data, {.threads = arguments_.threads});
    const std::string text = writer_.Format(
        result.predictions, KeptColumns(arguments_, block.Slice(begin, end)), result.models);
    filled_.missing += result.predictions.filled.missing;
    filled_.unseen += result.predictions.filled.unseen;
    output_ ? output_->Write(text, !arguments_.json) : console_.Print(text);
    if (events_) events_->Write("");
    for (const StreamEvent& event : result.events) {
      if (events_) events_->Write(ToJson(event));
      if (event.kind == StreamEvent::Kind::kNovel)
        console_.Warn(fmt::format("row {}: {}", event.row, event.detail));
    }
    if (Clock::now() - saved_ > std::chrono::seconds(10)) SaveCheckpoint();
  }

  void SaveCheckpoint() {
    if (!arguments_.checkpoint.empty()) WriteFile(arguments_.checkpoint, stream_.Checkpoint());
    saved_ = Clock::now();
  }

  const Arguments& arguments_;
  Console& console_;
  Stream stream_;
  PredictionWriter writer_;
  std::optional<Log> events_;
  std::optional<Log> output_;
  FilledCells filled_;
  Clock::time_point saved_ = Clock::now();
};

}  // namespace

void RunStream(const Arguments& arguments, Console& console) {
  StreamOptions options = arguments.stream;
  options.train.seed = arguments.train.seed;
  if (options.learn && arguments.roles.target.empty())
    throw OptionError("--learn needs labels; name their column with --target");
  if (options.learn && arguments.probabilities && !arguments.json) {
    throw OptionError(
        "a learning stream may meet new classes after the CSV header is out, so --proba needs "
        "--json");
  }
  const Pool pool = options.learn ? Pool(arguments.store) : OpenPool(arguments.store);
  const bool resumed =
      !arguments.checkpoint.empty() && std::filesystem::exists(arguments.checkpoint);
  Session session(
      arguments, console,
      resumed ? Stream(pool, options, ReadFile(arguments.checkpoint)) : Stream(pool, options),
      resumed);
  Console::AllowSlowExit();
  try {
    session.Run();
  } catch (const Cancelled&) {
    session.Finish();
    throw;
  }
  session.Finish();
}

}  // namespace poolwise::cli
