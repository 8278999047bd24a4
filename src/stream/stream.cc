#include "poolwise/stream.h"

#include <bit>

#include "base/envelope.h"
#include "base/fail.h"
#include "model/prediction_sum.h"
#include "pool/catalog.h"
#include "rank/diagnosis.h"
#include "rank/window.h"
#include "stream/input_state.h"
#include "stream/learner.h"
#include "table/spellings.h"

namespace poolwise {
namespace {

constexpr FileKind kCheckpoint{"\x89PWSTATE", 3, "stream checkpoint", /*oldest_version=*/3};
// Shorter calls end soon enough by themselves, and copying the stream would double their time.
constexpr std::size_t kMinRowsToCancel = 512;
// A stream that learns may train a model after every few rows.
constexpr std::size_t kMinRowsToCancelLearning = 16;
// Rows are measured against the members in blocks, which is faster. A new member makes the rest of
// a block useless, so a stream that learns takes shorter ones.
constexpr std::size_t kRowsMeasuredAhead = 4096;
constexpr std::size_t kRowsMeasuredAheadLearning = 256;
// The alarm starts from this many of the nearest members, as it does in a ranking.
constexpr std::size_t kAlarmMembers = 5;
// More plans per window follow a change sooner, and cost more time.
constexpr std::size_t kPlansPerWindow = 4;

}  // namespace

void StreamOptions::Validate() const {
  train.Validate();
  CheckLimits(*this);
  if (learn && route_only) Fail<OptionError>("a stream that runs no model cannot learn");
}

class Stream::State {
 public:
  State(const Pool& pool, const StreamOptions& options, const Context& context)
      : options_(options),
        pool_(pool, options, context),
        input_(pool_),
        tracker_(Patience()),
        learner_(options.train) {}

  State(const Pool& pool, const StreamOptions& options, const Record& record,
        const Context& context)
      : options_(options),
        pool_(pool, options, record.GetOne<Record>("library")),
        input_(record.GetOne<Record>("intake")),
        tracker_(Patience(), record.GetOne<Record>("tracker")),
        learner_(options.train),
        used_(record.GetCount("used")) {
    if (record.GetCount("window") != options.window) {
      Fail<OptionError>(
          "the checkpoint has a window of {} rows; give the same, or start without it",
          record.GetCount("window"));
    }
    if (!input_.schema()) return;
    learner_ = StreamLearner(options.train, record.GetOne<Record>("learner"), input_.codec());
    last_rows_ = input_.codec().Load(record.GetOne<Record>("last_rows"));
    waiting_ = input_.codec().Load(record.GetOne<Record>("waiting"));
    if (!FollowPool(context) || !record.Has("voters")) return;
    Follow(Plan::Load(record.GetOne<Record>("voters"), *window_->snapshot(), context), context);
  }

  Record Save() const {
    Record record;
    record.PutCount("window", options_.window)
        .PutOne("library", pool_.Save())
        .PutOne("tracker", tracker_.Save())
        .PutOne("intake", input_.Save())
        .PutCount("used", used_);
    if (!input_.schema()) return record;
    record.PutOne("learner", learner_.Save(input_.codec()))
        .PutOne("last_rows", input_.codec().Save(last_rows_))
        .PutOne("waiting", input_.codec().Save(waiting_));
    if (blend_) record.PutOne("voters", blend_->plan().Save(blend_->snapshot()));
    return record;
  }

  InputState& input() { return input_; }
  WorkingPool& pool() { return pool_; }
  bool learns() const { return options_.learn; }
  Tracker& tracker() { return tracker_; }
  std::vector<std::string> classes() const {
    return options_.route_only ? std::vector<std::string>()
                               : pool_.Summary().value_or(PoolInfo()).classes;
  }
  const StreamSummary& summary() const { return tracker_.summary(); }

  StreamOutput Process(const Dataset& given, const Context& context) {
    const Dataset data = WithKnownLabels(given);
    const Table table = Accept(data, context);
    input_.Count(table);
    const Indices usable = Where(table.rows(), [&](std::size_t row) {
      return std::ranges::any_of(table.columns(),
                                 [&](const Column& column) { return !column.missing(row); });
    });
    const Table rows = usable.size() == table.rows() ? table : table.Take(usable);

    StreamOutput output{.models = std::vector<std::string>(table.rows())};
    std::vector<Segment> segments;
    Window::Measured measured;
    std::size_t measured_from = 0;
    for (std::size_t row = 0, i = 0; row < table.rows(); ++row) {
      tracker_.CountRows(1);
      if (i == usable.size() || usable[i] != row) continue;
      for (; !waiting_.empty() && waiting_.front().due < summary().rows; waiting_.pop_front())
        LearnFrom(waiting_.front(), context);
      if (FollowPool(context) || (window_ && i == measured_from + measured.points.rows())) {
        measured_from = i;
        const std::size_t ahead = options_.learn ? kRowsMeasuredAheadLearning : kRowsMeasuredAhead;
        measured = window_->Measure(rows.Slice(i, std::min(rows.rows(), i + ahead)), context);
      }
      Remember(input_.codec().Read(rows, i), data.labels ? data.labels->text(row) : "");
      if (window_) {
        window_->Push(measured, i - measured_from);
        UpdatePlan(context);
        output.models[row] = tracker_.reported();
      }
      if (blend_ && (segments.empty() || segments.back().blend != blend_ ||
                     std::exchange(reviewed_, false))) {
        segments.push_back({i, i, blend_, learner_.CurrentExperts(blend_->snapshot(), context)});
      }
      if (blend_ && !learner_.memory().empty()) {
        segments.back().neighbor_votes.push_back(learner_.memory().Vote(
            input_.codec().Hash(last_rows_.back()), rows, i, options_.label_delay));
      }
      ++i;
      if (blend_) segments.back().end = i;
    }
    Predictions predictions = segments.empty()
                                  ? PredictionSum(classes(), input_.label_type(), rows.rows(),
                                                  OutputsOf(input_.label_type()))
                                        .Finish()
                                  : PredictSegments(segments, rows, learner_.memory().classes(),
                                                    input_.label_type(), context);
    output.predictions = Scatter(std::move(predictions), usable, table.rows());
    output.events = tracker_.TakeEvents();
    return output;
  }

  std::vector<StreamEvent> Learn(const Dataset& given, const Context& context) {
    const Dataset data = WithKnownLabels(given);
    if (!options_.learn)
      Fail<OptionError>("this stream does not learn; start it with {}",
                        Mention(&StreamOptions::learn));
    if (!data.labels) Fail<OptionError>("learning needs labels");
    const Table table = Accept(data, context);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (!data.labels->text(row).empty())
        LearnFrom(input_.codec().Read(table, row, data.labels->text(row)), context);
    }
    FollowPool(context);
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
                 return RankedModel{snapshot.info(i).name, snapshot.info(i).uri, scores[i] + self,
                                    snapshot.member(i, context)->correction};
               });
  }

 private:
  // The default is 40% of the window, rounded up.
  std::size_t Patience() const {
    return options_.patience.value_or(DivideUp(2 * options_.window, 5));
  }

  StreamLearner::StreamParts parts() {
    return {input_.codec(), pool_, tracker_, input_.label_type()};
  }

  Dataset WithKnownLabels(Dataset data) const {
    if (!data.labels || !options_.learn) return data;
    if (input_.labelled() && data.task() == Task::kRegress)
      RequireTask(TaskOf(input_.label_type()), data.task());
    if (data.task() == Task::kRegress || TaskOf(input_.label_type()) == Task::kRegress) {
      data.SetTargets(*data.labels);
      return data;
    }
    std::vector<std::string> known(input_.classes().begin(), input_.classes().end());
    std::ranges::copy(classes(), std::back_inserter(known));
    SortUnique(known);
    data.labels = MatchLabels(*data.labels, known);
    return data;
  }

  Table Accept(const Dataset& data, const Context& context) {
    InputState::CheckedRows checked = input_.Check(data, options_.learn);
    const bool reshaped = checked.schema && input_.schema();
    if (reshaped) pool_.Reshape(*checked.schema, tracker_, context);
    input_.Accept(data, checked);
    pool_.LimitReaders(data.readers);
    if (reshaped) {
      window_.reset();
      blend_.reset();
      learner_.StartAgain(parts(), context);
    }
    return std::move(checked.features);
  }

  void LearnFrom(const RawRow& row, const Context& context) {
    learner_.Take(row, parts(), context);
    reviewed_ = reviewed_ || learner_.just_reviewed();
  }

  void Remember(RawRow row, std::string label) {
    if (options_.learn && !label.empty())
      waiting_.push_back(
          {row.cells, row.levels, std::move(label), summary().rows + options_.label_delay});
    last_rows_.push_back(std::move(row));
    if (last_rows_.size() > options_.window) last_rows_.pop_front();
    ++used_;
  }

  // Starts a new window if the members have changed, and says whether it did.
  bool FollowPool(const Context& context) {
    const SnapshotPtr& snapshot = pool_.Current(context);
    if (!snapshot || (window_ && window_->snapshot() == snapshot)) return false;
    const bool runnable = !RunnableMembers(*snapshot, {}).empty();
    if (!options_.route_only && !options_.learn && !runnable) {
      Fail<DataError>("no member of the pool has a model that can be run here. Add one, or use {}.",
                      Mention(&StreamOptions::route_only));
    }
    Window window(snapshot, options_.window, context);
    const Window::Measured measured = window.Measure(input_.codec().Features(last_rows_), context);
    for (std::size_t row = 0; row < last_rows_.size(); ++row) window.Push(measured, row);
    window_.emplace(std::move(window));
    planner_ = runnable && !options_.route_only ? std::make_shared<Planner>(snapshot) : nullptr;
    blend_.reset();
    return true;
  }

  // Runs after each row. The alarm is checked once per window. The plan is renewed at fixed row
  // counts, and at each power of two while the stream is younger than one period.
  void UpdatePlan(const Context& context) {
    const Snapshot& snapshot = *window_->snapshot();
    tracker_.SeeLeader(snapshot.info(ArgMin(window_->scores())).name);
    if (used_ % options_.window == 0) {
      const BatchSample sample(input_.codec().Features(last_rows_), window_->Points(),
                               last_rows_.size());
      tracker_.SeeNovelty(FindNovelty(snapshot, sample, window_->Nearest(kAlarmMembers), context));
    }
    const std::size_t period = DivideUp(options_.window, kPlansPerWindow);
    if (!planner_ ||
        (blend_ && used_ % period != 0 && !(used_ < period && std::has_single_bit(used_))))
      return;
    // A window's scores lack its own term and so cannot set a softmax temperature. Every rule but
    // `best` therefore becomes a blend.
    const bool best = snapshot.options().combine == Combine::kBest;
    const WindowEvidence evidence(*window_, [&] { return input_.codec().Features(last_rows_); });
    Follow(
        planner_->Make(
            evidence, {.combine = best ? Combine::kBest : Combine::kBlend, .adapt = options_.adapt},
            context),
        context);
    if (options_.learn)
      pool_.MarkUsed(snapshot.info(blend_->plan().voters.front().member).name, summary().rows);
  }

  void Follow(Plan plan, const Context& context) {
    blend_ = std::make_shared<Predictor>(window_->snapshot(), std::move(plan), context);
  }

  StreamOptions options_;
  WorkingPool pool_;
  InputState input_;
  Tracker tracker_;
  StreamLearner learner_;
  RawRows last_rows_;
  RawRows waiting_;  // These rows wait until their labels are due.
  std::optional<Window> window_;
  std::shared_ptr<Planner> planner_;  // It only caches, so copies of the state can share it.
  std::shared_ptr<const Predictor> blend_;
  bool reviewed_ = false;
  std::size_t used_ = 0;  // It counts the rows that had a usable cell.
};

Stream::Stream(const Pool& pool, const StreamOptions& options, const Runtime& runtime) {
  options.Validate();
  state_ = std::make_unique<State>(pool, options, Context(runtime));
  state_->pool().Announce(Context(runtime));
}

Stream::Stream(const Pool& pool, const StreamOptions& options, std::string_view checkpoint,
               const Runtime& runtime) {
  options.Validate();
  const Record record = Unseal(kCheckpoint, checkpoint);
  const auto& names = record.Get<std::string>("bookmark_names");
  const auto& values = record.Get<std::string>("bookmarks", names.size());
  for (std::size_t i = 0; i < names.size(); ++i) bookmarks_[names[i]] = values[i];
  state_ = std::make_unique<State>(pool, options, record, Context(runtime));
  state_->pool().Announce(Context(runtime));
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const std::optional<Schema>& Stream::schema() const { return state_->input().schema(); }
LabelType Stream::label_type() const { return state_->input().label_type(); }
std::vector<std::string> Stream::classes() const { return state_->classes(); }
const StreamSummary& Stream::summary() const { return state_->summary(); }
std::size_t Stream::StartInput(TableReader* input) { return state_->input().Start(input); }
void Stream::CountRows(std::size_t rows) { state_->tracker().CountRows(rows); }

bool Stream::PoolHasChanged(const Runtime& runtime) const {
  return state_->pool().UsersHasChanged(Context(runtime));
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
  // The work gets no notice callback, because the stream's steps would repeat the same notices.
  Runtime quiet{.threads = runtime.threads};
  std::unique_ptr<State> before;
  if (runtime.cancelled &&
      rows >= (state_->learns() ? kMinRowsToCancelLearning : kMinRowsToCancel)) {
    quiet.cancelled = runtime.cancelled;
    before = std::make_unique<State>(*state_);
  }
  state_->pool().CopyOnWrite(before != nullptr);
  try {
    work(quiet);
  } catch (...) {
    if (before) state_ = std::move(before);
    throw;
  }
  try {
    state_->pool().Publish(Context(runtime));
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
