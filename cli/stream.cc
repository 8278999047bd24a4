#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t kRowsPerStep = 4096;
// Checkpoints may take a twentieth of the time, within these bounds on the interval between them.
constexpr int kRestPerCheckpoint = 20;
constexpr Clock::duration kMinCheckpointInterval = 1s;
constexpr Clock::duration kMaxCheckpointInterval = 10s;
// Rows that have left a pipe cannot be read again, so they get this long to finish after a signal.
constexpr Clock::duration kGraceForPipes = 2s;

// The bookmarks that the command keeps in a checkpoint. The first two say where the output and the
// events ended.
constexpr const char* kOutputMark = "output";
constexpr const char* kEventsMark = "events";
// It is set if the run wrote nothing after those marks, so that whatever follows them is not ours.
constexpr const char* kFinished = "finished";
// It is set if all that the run may have written after them comes from a half-written line.
constexpr const char* kDoubtful = "doubtful";
// It holds the first bytes of an input file, which identify it until the stream has read its rows.
constexpr const char* kInputStart = "input";
constexpr std::size_t kInputStartBytes = 65'536;
// It holds the checkpoint from before a last line that had no line break, and so may be incomplete.
constexpr const char* kBeforeLastLine = "before the last line";

class Session {
 public:
  Session(const Arguments& arguments, Console& console, Pool pool, StreamOptions options)
      : arguments_(arguments),
        console_(console),
        pool_(std::move(pool)),
        options_(std::move(options)),
        task_(TaskOf(arguments, pool_.task(console.Step())).value_or(Task::kClassify)),
        input_(arguments.data.empty() ? "-" : arguments.data),
        live_(input_ == "-" || !std::filesystem::is_regular_file(input_)),
        writer_({arguments.json, arguments.probabilities}) {
    if (!arguments.output.empty() && arguments.output != "-") {
      output_path_ = arguments.output;
    } else if (!arguments.checkpoint.empty() && isatty(STDOUT_FILENO) == 0) {
      output_path_ = "/dev/stdout";
    }
    if (!arguments.checkpoint.empty() && std::filesystem::exists(arguments.checkpoint)) {
      Resume();
    } else {
      stream_.emplace(pool_, options_, console_.Step());
      // A pipe's earlier output could not be made again, so it stays even without a checkpoint.
      if (live_ && !arguments.checkpoint.empty()) start_ = OutputLog::Start::kAppend;
    }
  }

  void Run() {
    Runtime reading = console_.Step();
    reading.notice = [this](const std::string& message) { console_.Warn(message); };
    ReadOptions options = ReadingOptions();
    options.on_idle = [this] { CheckpointIfDue(); };
    Roles roles = WithTypedColumns(arguments_.roles, options);
    roles.task = task_;
    TableReader reader(input_, options, reading);
    const Readers readers = Readers::Of(input_ == "-" ? "/dev/stdin" : input_);
    while (const std::optional<Table> block = reader.Next()) {
      const std::optional<Schema>& schema = stream_->schema();
      Dataset data = AssignRoles(*block, roles, console_.Step(), schema ? &*schema : nullptr);
      if (!schema) data.schema.missing = options.missing;
      data.readers = readers;
      if (!begun_) Begin(*block);
      const std::size_t first = std::min(skip_, block->rows());
      skip_ -= first;
      const bool doubtful = !live_ && reader.ended_mid_line() && first < block->rows() &&
                            !arguments_.checkpoint.empty();
      const std::size_t end = block->rows() - (doubtful ? 1 : 0);
      for (std::size_t begin = first; begin < end; begin += kRowsPerStep) {
        Process(*block, data, begin, std::min(end, begin + kRowsPerStep));
        CheckpointIfDue();
      }
      if (!doubtful) continue;
      std::string before = WriteCheckpoint(Marks(kDoubtful));
      Process(*block, data, end, end + 1);
      before_last_line_ = std::move(before);
    }
  }

  void Finish() {
    const bool replaying = (output_ && output_->replaying()) || (events_ && events_->replaying());
    Stream::Bookmarks bookmarks = Marks(replaying ? nullptr : kFinished);
    if (!before_last_line_.empty()) bookmarks[kBeforeLastLine] = std::move(before_last_line_);
    if (begun_) WriteCheckpoint(bookmarks);
    for (const std::string& notice : filled_.Notices()) console_.Notice(notice);
    if (!arguments_.report.empty())
      WriteFile(arguments_.report, Describe(stream_->summary()).Html());
  }

 private:
  ReadOptions ReadingOptions() const {
    ReadOptions options = BatchOptions(arguments_, stream_->schema(), task_);
    options.tolerant = true;
    options.live = live_;
    return options;
  }

  std::string Bookmark(const char* name) const {
    const auto found = stream_->bookmarks().find(name);
    return found == stream_->bookmarks().end() ? "" : found->second;
  }

  // Returns whether the input is the file that the checkpoint was reading.
  bool Open(std::string_view checkpoint) {
    Runtime runtime = console_.Step();
    if (stream_) runtime.notice = nullptr;  // The first attempt has given every notice.
    stream_.emplace(pool_, options_, checkpoint, runtime);
    std::optional<TableReader> reader;
    if (!live_)
      reader.emplace(input_, ReadingOptions(), Runtime{.cancelled = Console::Interrupted});
    skip_ = stream_->StartInput(reader ? &*reader : nullptr);
    const std::string start = Bookmark(kInputStart);
    return skip_ > 0 || (!start.empty() && ReadFileStart(input_, start.size()) == start);
  }

  std::optional<std::size_t> LinesAfterMark() const {
    return OutputLog::LinesAfter(output_path_, Bookmark(kOutputMark));
  }

  void Resume() {
    const std::string checkpoint = ReadFile(arguments_.checkpoint);
    bool same_file = Open(checkpoint);
    if (const std::string before = Bookmark(kBeforeLastLine); !before.empty() && !live_) {
      // The last line is read again if its answer can be taken back, or if it has changed.
      const bool unchanged = same_file;
      const bool can_rewind = LinesAfterMark() == 0U;
      if (can_rewind || !unchanged) same_file = Open(before) || Open(checkpoint);
    }
    if (stream_->PoolHasChanged(console_.Step())) {
      console_.Warn(
          fmt::format("{} differs from the pool in {}, which is the one in use; delete the "
                      "checkpoint to start afresh",
                      arguments_.store, arguments_.checkpoint));
    }
    const std::optional<std::size_t> lines = LinesAfterMark();
    if (!lines && !Bookmark(kOutputMark).empty()) {
      console_.Warn(fmt::format("the output is not as {} left it, so it may lack earlier rows",
                                arguments_.checkpoint));
    }
    const bool finished = !Bookmark(kFinished).empty();
    start_ = same_file && !finished ? OutputLog::Start::kReplay : OutputLog::Start::kAppend;
    if (same_file && !Bookmark(kDoubtful).empty())
      start_ = lines <= 1U ? OutputLog::Start::kRewind : OutputLog::Start::kAppend;
    if (same_file) {
      console_.Notice(fmt::format("resuming after row {} of {}", skip_, input_));
      return;
    }
    const std::size_t unsaved = finished ? 0 : lines.value_or(0);
    stream_->CountRows(unsaved);
    console_.Notice(fmt::format(
        "resuming after row {}{}; all of {} is new", stream_->summary().rows,
        unsaved > 0 ? fmt::format(", with the window as it was {} rows earlier", unsaved) : "",
        input_ == "-" ? "standard input" : input_));
  }

  // The files are first touched when there are rows, so a run that never starts leaves them alone.
  // A checkpoint then comes before any row, so that every line has one to be resumed from.
  void Begin(const Table& block) {
    const std::string header = writer_.Header(stream_->classes(), block.verbatim(), true);
    if (start_ != OutputLog::Start::kAfresh && arguments_.json &&
        !std::string_view("{").starts_with(ReadFileStart(arguments_.output, 1))) {
      throw OptionError(arguments_.output +
                        " does not hold JSON; resume with the same flags, or write elsewhere");
    }
    // After a run that finished, even a cut line is another program's.
    const auto mark = [&](const char* name) {
      return Bookmark(kFinished).empty() ? Bookmark(name) : "";
    };
    if (output_path_.empty()) {
      console_.Print(header);
    } else {
      output_.emplace(output_path_, start_, mark(kOutputMark), header);
    }
    if (!arguments_.events.empty())
      events_.emplace(arguments_.events, start_, mark(kEventsMark), "");
    if (!live_ && skip_ == 0) input_start_ = ReadFileStart(input_, kInputStartBytes);
    begun_ = true;
    WriteCheckpoint(Marks());
  }

  void Process(const Table& block, Dataset data, std::size_t begin, std::size_t end) {
    const auto cancelled = [&] { return Console::InterruptedFor(live_ ? kGraceForPipes : 0s); };
    if (cancelled()) throw Cancelled();
    data.features = data.features.Slice(begin, end);
    if (data.labels) data.labels = data.labels->Slice(begin, end);
    const StreamOutput result =
        stream_->Process(data, {.threads = arguments_.threads, .cancelled = cancelled});
    input_start_.clear();
    unsaved_rows_ = true;
    filled_.Add(result.predictions.filled);
    const std::string text =
        writer_.Format(result.predictions, block.Slice(begin, end).verbatim(), result.models);
    output_ ? output_->Write(text) : console_.Print(text);
    for (const StreamEvent& event : result.events) {
      if (events_) events_->Write(ToJson(event));
      if (event.kind == StreamEvent::Kind::kNovel)
        console_.Warn(fmt::format("row {}: {}", event.row, event.detail));
    }
  }

  // This also puts the lines on the disk, before a checkpoint that counts on them.
  Stream::Bookmarks Marks(const char* flag = nullptr) const {
    if (arguments_.checkpoint.empty()) return {};
    Stream::Bookmarks marks = {{kOutputMark, output_ ? output_->Mark() : ""},
                               {kEventsMark, events_ ? events_->Mark() : ""},
                               {kInputStart, input_start_}};
    if (flag != nullptr) marks[flag] = "yes";
    return marks;
  }

  void CheckpointIfDue() {
    if (unsaved_rows_ && Clock::now() >= next_checkpoint_) WriteCheckpoint(Marks());
  }

  std::string WriteCheckpoint(const Stream::Bookmarks& bookmarks) {
    if (arguments_.checkpoint.empty()) return "";
    const Clock::time_point start = Clock::now();
    std::string checkpoint = stream_->Checkpoint(bookmarks);
    WriteFile(arguments_.checkpoint, checkpoint, Readers::OwnerOnly());
    next_checkpoint_ = start + std::clamp(kRestPerCheckpoint * (Clock::now() - start),
                                          kMinCheckpointInterval, kMaxCheckpointInterval);
    unsaved_rows_ = false;
    return checkpoint;
  }

  const Arguments& arguments_;
  Console& console_;
  Pool pool_;
  StreamOptions options_;
  Task task_;
  std::string input_;
  bool live_;
  std::string output_path_;  // Empty for standard output, if that need not be resumed.
  std::optional<Stream> stream_;
  PredictionWriter writer_;
  OutputLog::Start start_ = OutputLog::Start::kAfresh;
  std::optional<OutputLog> output_;
  std::optional<OutputLog> events_;
  std::size_t skip_ = 0;  // The checkpoint already covers this many rows of the input.
  bool begun_ = false;
  bool unsaved_rows_ = false;
  std::string input_start_;
  std::string before_last_line_;
  Clock::time_point next_checkpoint_;
  FilledCells filled_;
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
  Session session(arguments, console,
                  options.learn ? Pool(arguments.store, {}, console.Step())
                                : OpenPool(arguments.store, console),
                  options);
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
