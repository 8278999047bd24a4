#include "poolwise/stream.h"

#include <bit>
#include <cmath>

#include "base/envelope.h"
#include "base/fail.h"
#include "model/prediction_sum.h"
#include "pool/diagnosis.h"
#include "stream/learner.h"
#include "stream/window.h"
#include "table/schema.h"

namespace poolwise {
namespace {

constexpr FileKind kCheckpoint{"\x89PWSTATE", 1, "stream checkpoint"};

// Consecutive usable rows that one blend predicts.
struct Piece {
  std::size_t begin;
  std::size_t end;
  std::shared_ptr<const Blend::State> blend;
  Advice advice;
};

// The stream's own steps would repeat the same notices without end.
Runtime Quiet(const Runtime& runtime) {
  return {.threads = runtime.threads, .cancelled = runtime.cancelled};
}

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
  State(const Pool& pool, const StreamOptions& options)
      : options_(options), library_(pool, options), tracker_(Patience()), learner_(options.train) {
    if (library_.schema()) SetSchema(*library_.schema());
  }

  State(const Pool& pool, const StreamOptions& options, const Record& record)
      : options_(options),
        library_(pool, options, record.GetOne<Record>("library")),
        tracker_(Patience(), record.GetOne<Record>("tracker")),
        learner_(options.train),
        used_(record.GetCount("used")),
        input_rows_(record.GetCount("input_rows")),
        input_digest_(std::stoull(record.GetOne<std::string>("input_digest"))) {
    if (record.GetCount("window") != options.window) {
      Fail<OptionError>(
          "the checkpoint has a window of {} rows; give the same, or start without it",
          record.GetCount("window"));
    }
    if (!record.Has("schema")) return;
    SetSchema(LoadSchema(record.GetOne<Record>("schema")));
    untyped_ = record.GetIndices("untyped", schema_->fields.size());
    label_type_ = record.GetCount("label_type", LabelType::kBoolean);
    learner_ = StreamLearner(options.train, record.GetOne<Record>("learner"), *codec_);
    last_rows_ = codec_->Load(record.GetOne<Record>("last_rows"));
    waiting_ = codec_->Load(record.GetOne<Record>("waiting"));
    const Runtime runtime;
    const Context context(runtime);
    if (!FollowLibrary(context) || !record.Has("voters")) return;
    SetBlend(LoadVoters(record.GetOne<Record>("voters"), *window_->snapshot(), context), context);
  }

  Record Save() const {
    Record record;
    record.PutCount("window", options_.window)
        .PutOne("library", library_.Save())
        .PutOne("tracker", tracker_.Save())
        .PutCount("used", used_)
        .PutCount("input_rows", input_rows_)
        .PutOne("input_digest", std::to_string(input_digest_));
    if (!schema_) return record;
    record.PutOne("schema", SaveSchema(*schema_))
        .PutIndices("untyped", untyped_)
        .PutCount("label_type", label_type_)
        .PutOne("learner", learner_.Save(*codec_))
        .PutOne("last_rows", codec_->Save(last_rows_))
        .PutOne("waiting", codec_->Save(waiting_));
    if (blend_) record.PutOne("voters", SaveVoters(blend_->voters, *blend_->snapshot));
    return record;
  }

  const std::optional<Schema>& schema() const { return schema_; }
  bool PoolHasChanged() const { return library_.UsersHasChanged(); }
  LabelType label_type() const { return label_type_; }
  const StreamSummary& summary() const { return tracker_.summary(); }

  StreamOutput Process(const Dataset& data, const Context& context) {
    const Table table = Accept(data);
    input_rows_ += table.rows();
    input_digest_ = Digest(input_digest_, table);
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
      tracker_.CountRow();
      if (i == usable.size() || usable[i] != row) continue;
      for (; !waiting_.empty() && waiting_.front().due < summary().rows; waiting_.pop_front())
        Teach(waiting_.front(), context);
      if (FollowLibrary(context) || (window_ && i == measured_from + measured.points.rows())) {
        measured_from = i;  // ahead, but not so far that learning would waste much of it
        measured = window_->Measure(
            rows.Slice(i, std::min(rows.rows(), i + (options_.learn ? 256 : 4096))), context);
      }
      Remember(codec_->Read(rows, i), data.labels ? data.labels->text(row) : "");
      if (window_) {
        window_->Push(measured, i - measured_from);
        Steer(context);
        output.models[row] = tracker_.reported();
      }
      if (blend_ &&
          (pieces.empty() || pieces.back().blend != blend_ || std::exchange(taught_, false))) {
        pieces.push_back({i, i, blend_, learner_.Advise(*blend_->snapshot)});
      }
      ++i;
      if (blend_) pieces.back().end = i;
    }
    output.predictions = PredictPieces(pieces, rows, usable, table.rows(), context);
    output.events = tracker_.TakeEvents();
    return output;
  }

  std::vector<StreamEvent> Learn(const Dataset& data, const Context& context) {
    if (!options_.learn || !data.labels)
      Fail<OptionError>("learning needs labels, and a stream that was started with learn");
    const Table table = Accept(data);
    for (std::size_t row = 0; row < table.rows(); ++row) {
      if (!data.labels->missing(row))
        Teach({codec_->Read(table, row).cells, data.labels->text(row)}, context);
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

  std::size_t StartInput(TableReader* input) {
    std::uint64_t digest = 0;
    for (std::size_t left = input != nullptr && schema_ ? input_rows_ : 0; left > 0;) {
      const std::optional<Table> block = input->Next();
      if (!block) break;
      const std::size_t rows = std::min(left, block->rows());
      digest = Digest(digest, Conform(*schema_, block->Slice(0, rows)));
      left -= rows;
    }
    if (digest != input_digest_) input_rows_ = input_digest_ = 0;
    return input_rows_;
  }

 private:
  std::size_t Patience() const {
    return options_.patience.value_or(DivideUp(2 * options_.window, 5));
  }

  void SetSchema(const Schema& schema) {
    schema_ = schema;
    codec_.emplace(schema);
    label_type_ = library_.label_type();
  }

  // A column that was empty in the first rows was taken for numbers. If it turns out to hold text,
  // it changes type while there is no model yet, and after that it stays empty.
  Table SettleUntyped(const Table& table) {
    if (untyped_.empty()) return table;
    const Indices positions = Locate(*schema_, table.names(), table.named(), table.source());
    std::vector<Column> columns = table.columns();
    for (const std::size_t k : untyped_) {
      Column& column = columns[positions[k]];
      if (column.type() == schema_->fields[k].type || column.type() == ColumnType::kNumber)
        continue;
      if (library_.schema()) {
        column = Column::Numbers(column.name(), std::vector(table.rows(), std::nan("")));
      } else {
        schema_->fields[k].type = ColumnType::kCategory;
        codec_->Retype(*schema_);
      }
    }
    return Table(std::move(columns), table.source(), table.named());
  }

  // Refuses bad rows before anything changes.
  Table Accept(const Dataset& data) {
    if (data.labels && data.labels->size() != data.features.rows()) {
      Fail<DataError>("there are {} but {}.", Counted(data.features.rows(), "row"),
                      Counted(data.labels->size(), "label"));
    }
    Table table = Conform(schema_.value_or(data.schema), SettleUntyped(data.features));
    const Survey survey = SurveyOf(table);
    if (!schema_) {
      SetSchema(data.schema);
      untyped_ = Iota(survey.size());
    }
    std::erase_if(untyped_, [&](std::size_t k) { return survey[k].missing < survey[k].rows; });
    if (data.labels && !window_ && !library_.schema()) label_type_ = data.label_type;
    return table;
  }

  void Teach(const RawRow& row, const Context& context) {
    learner_.Take(row, {*codec_, library_, tracker_, label_type_}, context);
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
    const Window::Measured measured = window.Measure(codec_->Features(last_rows_), context);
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
      const Probe probe(codec_->Features(last_rows_), window_->Points(), last_rows_.size());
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

  static Predictions PredictPieces(const std::vector<Piece>& pieces, const Table& rows,
                                   const Indices& places, std::size_t total,
                                   const Context& context) {
    std::vector<Predictions> parts(pieces.size());
    context.For(pieces.size(), [&](std::size_t k) {
      const Table own = rows.Slice(pieces[k].begin, pieces[k].end);
      parts[k] = pieces[k].advice.Apply(pieces[k].blend->Predict(own, {}, context), own, context);
    });
    PredictionSum sum(parts, total);
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      sum.Add(parts[k],
              [&](std::size_t row) { return std::pair(places[pieces[k].begin + row], 1.0); });
    }
    Predictions predictions = sum.Finish();
    for (const Predictions& part : parts)
      predictions.filled = {predictions.filled.missing + part.filled.missing,
                            predictions.filled.unseen + part.filled.unseen};
    return predictions;
  }

  StreamOptions options_;
  Library library_;
  Tracker tracker_;
  StreamLearner learner_;
  std::optional<Schema> schema_;
  Indices untyped_;  // the fields of a new pool that have had no value yet
  LabelType label_type_ = LabelType::kText;
  std::optional<RowCodec> codec_;
  RawRows last_rows_;
  RawRows waiting_;  // for their labels to be due
  std::optional<Window> window_;
  std::shared_ptr<const Blend::State> blend_;
  bool taught_ = false;
  std::size_t used_ = 0;  // rows that had a usable cell
  std::size_t input_rows_ = 0;
  std::uint64_t input_digest_ = 0;
};

Stream::Stream(const Pool& pool, const StreamOptions& options) {
  options.Validate();
  state_ = std::make_unique<State>(pool, options);
}

Stream::Stream(const Pool& pool, const StreamOptions& options, std::string_view checkpoint) {
  options.Validate();
  state_ = std::make_unique<State>(pool, options, Unseal(kCheckpoint, checkpoint));
}

Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

const std::optional<Schema>& Stream::schema() const { return state_->schema(); }
bool Stream::PoolHasChanged() const { return state_->PoolHasChanged(); }
LabelType Stream::label_type() const { return state_->label_type(); }
const StreamSummary& Stream::summary() const { return state_->summary(); }
std::string Stream::Checkpoint() const { return Seal(kCheckpoint, state_->Save()); }
std::size_t Stream::StartInput(TableReader* input) { return state_->StartInput(input); }
std::vector<RankedModel> Stream::Scores(const Runtime& runtime) {
  return state_->Scores(Context(runtime));
}

StreamOutput Stream::Process(const Dataset& rows, const Runtime& runtime) {
  const Runtime quiet = Quiet(runtime);
  return state_->Process(rows, Context(quiet));
}

std::vector<StreamEvent> Stream::Learn(const Dataset& rows, const Runtime& runtime) {
  const Runtime quiet = Quiet(runtime);
  return state_->Learn(rows, Context(quiet));
}

}  // namespace poolwise
