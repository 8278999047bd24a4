#include "poolwise/stream.h"

#include <bit>

#include "base/envelope.h"
#include "base/fail.h"
#include "model/prediction_sum.h"
#include "pool/diagnosis.h"
#include "stream/intake.h"
#include "stream/learner.h"
#include "stream/window.h"

namespace poolwise {
namespace {

constexpr FileKind kCheckpoint{"\x89PWSTATE", 2, "stream checkpoint", /*oldest_version=*/2};
// Shorter calls end soon enough by themselves, and copying the stream would double their time.
constexpr std::size_t kMinRowsToCancel = 512;

}  // namespace

void StreamOptions::Validate() const {
  train.Validate();
  if (window < 1 || window > 1'000'000)
    Fail<OptionError>("the window is {}; give 1 to 1000000 rows", window);
  if (most_learned == 0) Fail<OptionError>("the most learned models is 0; give 1 or more");
  if (learn && route_only) Fail<OptionError>("a stream that runs no model cannot learn");
}

class Stream::State {
 public:
  State(const Pool& pool, const StreamOptions& options, const Context& context)
      : options_(options),
        library_(pool, options, context),
        intake_(library_),
        tracker_(Patience()),
        learner_(options.train) {}

  State(const Pool& pool, const StreamOptions& options, const Record& record,
        const Context& context)
      : options_(options),
        library_(pool, options, record.GetOne<Record>("library")),
        intake_(record.GetOne<Record>("intake")),
        tracker_(Patience(), record.GetOne<Record>("tracker")),
        learner_(options.train),
        used_(record.GetCount("used")) {
    if (record.GetCount("window") != options.window) {
      Fail<OptionError>(
          "the checkpoint has a window of {} rows; give the same, or start without it",
          record.GetCount("window"));
    }
    if (!intake_.schema()) return;
    learner_ = StreamLearner(options.train, record.GetOne<Record>("learner"), intake_.codec());
    last_rows_ = intake_.codec().Load(record.GetOne<Record>("last_rows"));
    waiting_ = intake_.codec().Load(record.GetOne<Record>("waiting"));
    if (!FollowLibrary(context) || !record.Has("voters")) return;
    SetBlend(LoadVoters(record.GetOne<Record>("voters"), *window_->snapshot(), context), context);
  }

  Record Save() const {
    Record record;
    record.PutCount("window", options_.window)
        .PutOne("library", library_.Save())
        .PutOne("tracker", tracker_.Save())
        .PutOne("intake", intake_.Save())
        .PutCount("used", used_);
    if (!intake_.schema()) return record;
    record.PutOne("learner", learner_.Save(intake_.codec()))
        .PutOne("last_rows", intake_.codec().Save(last_rows_))
        .PutOne("waiting", intake_.codec().Save(waiting_));
    if (blend_) record.PutOne("voters", SaveVoters(blend_->voters, *blend_->snapshot));
    return record;
  }

  Intake& intake() { return intake_; }
  Library& library() { return library_; }
  Tracker& tracker() { return tracker_; }
  std::vector<std::string> classes() const {
    return options_.route_only ? std::vector<std::string>() : library_.classes();
  }
  const StreamSummary& summary() const { return tracker_.summary(); }

  StreamOutput Process(const Dataset& data, const Context& context) {
    const Table table = Accept(data, context);
    intake_.Count(table);
    const Indices usable = Where(table.rows(), [&](std::size_t row) {
      return std::ranges::any_of(table.columns(),
                                 [&](const Column& column) { return !column.missing(row); });
    });
    const Table rows = usable.size() == table.rows() ? table : table.Take(usable);

    StreamOutput output{.models = std::vector<std::string>(table.rows())};
    std::vector<Piece> pieces;
    Window::Measured measured;
    std::size_t measured_from = 0;
    for (std::size_t row = 0, i = 0; row < table.rows(); ++row) {
      tracker_.CountRows(1);
      if (i == usable.size() || usable[i] != row) continue;
      for (; !waiting_.empty() && waiting_.front().due < summary().rows; waiting_.pop_front())
        Teach(waiting_.front(), context);
      if (FollowLibrary(context) || (window_ && i == measured_from + measured.points.rows())) {
        measured_from = i;  // ahead, but not so far that learning would waste much of it
        measured = window_->Measure(
            rows.Slice(i, std::min(rows.rows(), i + (options_.learn ? 256 : 4096))), context);
      }
      Remember(intake_.codec().Read(rows, i), data.labels ? data.labels->text(row) : "");
      if (window_) {
        window_->Push(measured, i - measured_from);
        Steer(context);
        output.models[row] = tracker_.reported();
      }
      if (blend_ &&
          (pieces.empty() || pieces.back().blend != blend_ || std::exchange(taught_, false))) {
        pieces.push_back({i, i, blend_, learner_.Advise(*blend_->snapshot, context)});
      }
      if (blend_ && !learner_.recall().empty()) {
        pieces.back().recalled.push_back(learner_.recall().Vote(
            intake_.codec().Hash(last_rows_.back()), rows, i, options_.label_delay));
      }
      ++i;
      if (blend_) pieces.back().end = i;
    }
    Predictions predictions =
        pieces.empty() ? PredictionSum(classes(), intake_.label_type(), rows.rows()).Finish()
                       : PredictPieces(pieces, rows, learner_.recall().classes(),
                                       intake_.label_type(), context);
    output.predictions = Scatter(std::move(predictions), usable, table.rows());
    output.events = tracker_.TakeEvents();
    return output;
  }

  std::vector<StreamEvent> Learn(const Dataset& data, const Context& context) {
    if (!options_.learn) Fail<OptionError>("this stream does not learn; start it with learn set");
    if (!data.labels) Fail<OptionError>("learning needs labels");
    const Table table = Accept(data, context);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (!data.labels->text(row).empty())
        Teach({intake_.codec().Read(table, row).cells, data.labels->text(row)}, context);
    }
    FollowLibrary(context);
    return tracker_.TakeEvents();
  }

  std::vector<RankedModel> Scores(const Context& context) {
    if (!window_ || last_rows_.empty()) return {};
    const Snapshot& snapshot = *window_->snapshot();
    const Matrix<double> points = window_->Points();
    const double self = snapshot.space().engine().Self(SourceSet(points), context).biased;
    const std::vector<double>& scores = window_->scores();
    return Map(OrderBy(scores.size(), [&](std::size_t i) { return scores[i]; }),
               [&](std::size_t i) {
                 return RankedModel{snapshot.entry(i).name, snapshot.entry(i).uri, scores[i] + self,
                                    snapshot.member(i, context)->correction};
               });
  }

 private:
  std::size_t Patience() const {
    return options_.patience.value_or(DivideUp(2 * options_.window, 5));
  }

  StreamLearner::Surroundings surroundings() {
    return {intake_.codec(), library_, tracker_, intake_.label_type()};
  }

  Table Accept(const Dataset& data, const Context& context) {
    Intake::Arrival arrival = intake_.Check(data, options_.learn);
    const bool reshaped = arrival.schema && intake_.schema();
    if (reshaped) library_.Reshape(*arrival.schema, tracker_, context);
    intake_.Accept(data, arrival);
    library_.LimitReaders(data.readers);
    if (reshaped) {
      window_.reset();
      blend_.reset();
      learner_.StartAgain(surroundings(), context);
    }
    return std::move(arrival.features);
  }

  void Teach(const RawRow& row, const Context& context) {
    learner_.Take(row, surroundings(), context);
    taught_ = taught_ || learner_.just_reviewed();
  }

  void Remember(RawRow row, std::string label) {
    if (options_.learn && !label.empty())
      waiting_.push_back({row.cells, std::move(label), summary().rows + options_.label_delay});
    last_rows_.push_back(std::move(row));
    if (last_rows_.size() > options_.window) last_rows_.pop_front();
    ++used_;
  }

  // Starts a new window if the members have changed, and says whether it did.
  bool FollowLibrary(const Context& context) {
    const SnapshotPtr& snapshot = library_.Current(context);
    if (!snapshot || (window_ && window_->snapshot() == snapshot)) return false;
    const auto has_model = [&](std::size_t i) {
      return static_cast<bool>(snapshot->entry(i).model);
    };
    if (!options_.route_only && !options_.learn &&
        std::ranges::none_of(Iota(snapshot->size()), has_model)) {
      Fail<DataError>(
          "no member of the pool has a model that can be run here. Add one, or use --route-only.");
    }
    Window window(snapshot, options_.window, context);
    const Window::Measured measured = window.Measure(intake_.codec().Features(last_rows_), context);
    for (std::size_t row = 0; row < last_rows_.size(); ++row) window.Push(measured, row);
    window_.emplace(std::move(window));
    blend_.reset();
    return true;
  }

  // After each row. The blend and the alarm are renewed at fixed row counts, more often at first.
  void Steer(const Context& context) {
    const Snapshot& snapshot = *window_->snapshot();
    tracker_.SeeLeader(snapshot.entry(ArgMin(window_->scores())).name);
    if (used_ % options_.window == 0) {
      const Probe probe(intake_.codec().Features(last_rows_), window_->Points(), last_rows_.size());
      tracker_.SeeNovelty(ProbeNovelty(snapshot, probe, window_->Nearest(5), context));
    }
    const std::size_t period = DivideUp(options_.window, 4);
    if (options_.route_only ||
        (blend_ && used_ % period != 0 && !(used_ < period && std::has_single_bit(used_))))
      return;
    SetBlend(window_->Voters(context), context);
    if (blend_ && options_.learn)
      library_.MarkUsed(snapshot.entry(blend_->voters.front().member).name, summary().rows);
  }

  void SetBlend(std::vector<Voter> voters, const Context& context) {
    if (!voters.empty())
      blend_ = std::make_shared<Blend::State>(window_->snapshot(), std::move(voters), context);
  }

  StreamOptions options_;
  Library library_;
  Intake intake_;
  Tracker tracker_;
  StreamLearner learner_;
  RawRows last_rows_;
  RawRows waiting_;  // for their labels to be due
  std::optional<Window> window_;
  std::shared_ptr<const Blend::State> blend_;
  bool taught_ = false;
  std::size_t used_ = 0;  // rows that had a usable cell
};

Stream::Stream(const Pool& pool, const StreamOptions& options, const Runtime& runtime) {
  options.Validate();
  state_ = std::make_unique<State>(pool, options, Context(runtime));
  state_->library().Announce(Context(runtime));
}

Stream::Stream(const Pool& pool, const StreamOptions& options, std::string_view checkpoint,
               const Runtime& runtime) {
  options.Validate();
  const Record record = Unseal(kCheckpoint, checkpoint);
  const auto& names = record.Get<std::string>("bookmark_names");
  const auto& values = record.Get<std::string>("bookmarks", names.size());
  for (std::size_t i = 0; i < names.size(); ++i) bookmarks_[names[i]] = values[i];
  state_ = std::make_unique<State>(pool, options, record, Context(runtime));
  state_->library().Announce(Context(runtime));
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const std::optional<Schema>& Stream::schema() const { return state_->intake().schema(); }
LabelType Stream::label_type() const { return state_->intake().label_type(); }
std::vector<std::string> Stream::classes() const { return state_->classes(); }
const StreamSummary& Stream::summary() const { return state_->summary(); }
std::size_t Stream::StartInput(TableReader* input) { return state_->intake().Start(input); }
void Stream::CountRows(std::size_t rows) { state_->tracker().CountRows(rows); }

bool Stream::PoolHasChanged(const Runtime& runtime) const {
  return state_->library().UsersHasChanged(Context(runtime));
}

std::string Stream::Checkpoint(const Bookmarks& bookmarks) const {
  Record record = state_->Save();
  record.Put("bookmark_names", Map(bookmarks, [](const auto& one) { return one.first; }))
      .Put("bookmarks", Map(bookmarks, [](const auto& one) { return one.second; }));
  return Seal(kCheckpoint, record);
}

std::vector<RankedModel> Stream::Scores(const Runtime& runtime) {
  return state_->Scores(Context(runtime));
}

void Stream::Advance(std::size_t rows, const Runtime& runtime,
                     const std::function<void(const Runtime&)>& work) {
  // It has no notices, which the stream's own steps would repeat without end.
  Runtime quiet{.threads = runtime.threads};
  std::unique_ptr<State> before;
  if (runtime.cancelled && rows >= kMinRowsToCancel) {
    quiet.cancelled = runtime.cancelled;
    before = std::make_unique<State>(*state_);
  }
  state_->library().CopyOnWrite(before != nullptr);
  try {
    work(quiet);
  } catch (...) {
    if (before) state_ = std::move(before);
    throw;
  }
  try {
    state_->library().Publish(Context(runtime));
  } catch (const Cancelled&) {
    // The pool is locked by another process. A later call brings it up to date.
    if (!before) return;
    state_ = std::move(before);
    throw;
  }
}

StreamOutput Stream::Process(const Dataset& rows, const Runtime& runtime) {
  StreamOutput output;
  Advance(rows.features.rows(), runtime,
          [&](const Runtime& quiet) { output = state_->Process(rows, Context(quiet)); });
  return output;
}

std::vector<StreamEvent> Stream::Learn(const Dataset& rows, const Runtime& runtime) {
  std::vector<StreamEvent> events;
  Advance(rows.features.rows(), runtime,
          [&](const Runtime& quiet) { events = state_->Learn(rows, Context(quiet)); });
  return events;
}

}  // namespace poolwise
