#include "poolwise/pool.h"

#include <map>

#include "base/fail.h"
#include "model/parts.h"
#include "pool/blend.h"
#include "pool/diagnosis.h"
#include "pool/eraser.h"
#include "pool/state.h"
#include "poolwise/file.h"
#include "table/schema.h"

namespace poolwise {
namespace {

[[noreturn]] void FailOnName(const Store& store, const std::string& name) {
  Fail<DataError>("{} has no member {}; `pool list` shows the names.", store.name(), Quoted(name));
}

Ranking RankOnce(const SnapshotPtr& snapshot, const Batch& batch, const RankOptions& options,
                 const Context& context) {
  // Novelty always looks at the same few leaders, so that it does not depend on `top`.
  constexpr std::size_t kLeaders = 5;
  EncodingTally tally;
  const Query query(*snapshot, batch, tally, context);
  RankOptions widened = options;
  if (options.top) widened.top = std::max(*options.top, kLeaders);
  Scores scores = ScoreMembers(query, widened, Iota(snapshot->size()), context);
  std::vector<Scored>& ranked = scores.best_first;
  const Indices leaders = Map(std::span(ranked).first(std::min(ranked.size(), kLeaders)),
                              [](const Scored& one) { return one.member; });
  ranked.resize(std::min(ranked.size(), options.top.value_or(ranked.size())));
  tally.Report(context);
  if (scores.estimated) {
    context.Notice(fmt::format(
        "the batch's own term comes from {} of its rows; the order and the gaps use them all",
        Query::kSampleRows));
  }

  const auto describe = [&](const Scored& one) {
    const Entry& entry = snapshot->entry(one.member);
    return RankedModel{entry.name, entry.uri, one.mmd2, one.correction, one.accuracy};
  };
  Ranking ranking{Map(ranked, describe), options.score, batch.rows(),
                  snapshot->size(),      scores.read,   scores.estimated};
  const std::shared_ptr<const Probe> probe = query.MakeProbe();
  ranking.check_novelty = [=](const Runtime& runtime) {
    return ProbeNovelty(*snapshot, *probe, leaders, Context(runtime));
  };
  // What is put off must not need the file, which may have changed by then.
  Indices needed = Map(ranked, [](const Scored& one) { return one.member; });
  const bool small = snapshot->size() <= LandmarkIndex::kLeastMembers;
  if (small) needed = Iota(snapshot->size());
  if (!snapshot->Holds(needed))
    context.For(needed.size(), [&](std::size_t k) { snapshot->member(needed[k], context); });
  if (!snapshot->Holds(Iota(snapshot->size())) || (!small && snapshot->HasMoments())) {
    ranking.check_novelty = [novelty = ProbeNovelty(*snapshot, *probe, leaders, context)](
                                const Runtime&) { return novelty; };
  }
  if (snapshot->Holds(needed)) {
    ranking.diagnose = [=, check = ranking.check_novelty](const Runtime& runtime) {
      return Diagnose(*snapshot, *probe, ranked, check(runtime), Context(runtime));
    };
  } else {
    ranking.diagnose = [diagnosis = Diagnose(*snapshot, *probe, ranked,
                                             ProbeNovelty(*snapshot, *probe, leaders, context),
                                             context)](const Runtime&) { return diagnosis; };
  }
  return ranking;
}

// The members of `source`, with their columns in the order of `origin`'s.
std::vector<NewMember> CopyMembers(Store& source, const Store::Listing& listing,
                                   const Origin& origin, const Context& context) {
  const Head& head = *listing.head;
  std::map<std::uint64_t, std::shared_ptr<const std::string>> overalls = {{0, nullptr}};
  return Map(listing.entries, [&](const Entry& entry) {
    context.Check();
    NewMember member{entry, Fingerprint(Record::Parse(source.Get(entry.fingerprint, head, context)),
                                        head.schema)};
    Table& cells = member.fingerprint.cells;
    if (cells.rows() > 0)
      cells = Conform(origin.schema, Table(cells.columns(), source.name(), head.schema.named));
    if (entry.model) member.model = source.Get(entry.model, head, context);
    if (!overalls.contains(entry.overall.id))
      overalls[entry.overall.id] =
          std::make_shared<std::string>(source.Get(entry.overall, head, context));
    member.overall = overalls[entry.overall.id];
    return member;
  });
}

}  // namespace

Pool::Pool(const PoolOptions& options) : state_(std::make_shared<State>("", options)) {}

Pool::Pool(const std::filesystem::path& path, const PoolOptions& options, const Runtime& runtime)
    : state_(std::make_shared<State>(path.string(), options)) {
  if (path.empty()) Fail<OptionError>("the pool's path is empty");
  if (const auto head = state_->store->ReadHead(Context(runtime))) head->Resolve(options);
}

Pool Pool::Parse(std::string_view bytes, const PoolOptions& options) {
  Pool pool(options);
  pool.state_->store->Deserialize(bytes);
  return pool;
}

std::string Pool::Serialize(const Runtime& runtime) const {
  return state_->store->Serialize(Context(runtime));
}

Pool Pool::WithoutMembers(const Runtime& runtime) const {
  const Context context(runtime);
  Pool empty(state_->given);
  if (const auto head = state_->store->ReadHead(context))
    empty.state_->Insert({}, {head->schema, head->options, head->label_type}, false, context);
  return empty;
}

bool Pool::Recognizes(const std::filesystem::path& path) { return IsPoolFile(path); }

void Pool::RequireWritable() const { state_->store->RequireWritable(); }

std::optional<Schema> Pool::schema(const Runtime& runtime) const {
  const auto head = state_->store->ReadHead(Context(runtime));
  return head ? std::optional(head->schema) : std::nullopt;
}

std::vector<std::string> Pool::classes(const Runtime& runtime) const {
  const auto head = state_->store->ReadHead(Context(runtime));
  return head ? head->Classes() : std::vector<std::string>();
}

LabelType Pool::label_type(const Runtime& runtime) const {
  const auto head = state_->store->ReadHead(Context(runtime));
  return head ? head->label_type : LabelType::kText;
}

PoolInfo Pool::Info(const Runtime& runtime) const {
  const auto [head, entries] = state_->store->List(Context(runtime));
  if (!head) return {.options = Overlay(state_->given, DefaultPoolOptions())};
  return {head->schema,
          head->Resolve(state_->given),
          static_cast<bool>(head->pinned_space),
          head->Classes(),
          head->label_type,
          Map(entries, [](const Entry& entry) { return entry.Info(); })};
}

void Pool::Remove(const std::vector<std::string>& names, const Runtime& runtime) {
  const Context context(runtime);
  RequireHead(*state_->store, context);
  const auto remove = [&](Store::Transaction& transaction) {
    Eraser eraser(transaction);
    for (const std::string& name : names) {
      const std::optional<Entry> entry = transaction.Find(name);
      if (!entry) FailOnName(*state_->store, name);
      eraser.Erase(*entry);
    }
    eraser.Finish();
  };
  state_->store->Write(remove, context);
}

void Pool::Merge(const Pool& other, bool replace, const Runtime& runtime) {
  const Context context(runtime);
  Store& source = *other.state_->store;
  RequireWritable();
  UntilUnchanged([&] {
    RequireHead(source, context);
    const Store::Listing listing = source.List(context);
    if (!listing.head) throw PoolChanged();
    const Head& theirs = *listing.head;
    const auto ours = state_->store->ReadHead(context);
    Origin origin{.schema = ours ? ours->schema : theirs.schema,
                  .options = theirs.Resolve(state_->given),
                  .label_type = theirs.label_type,
                  .readers = source.readers()};
    if (origin.schema.fields.size() != theirs.schema.fields.size()) {
      Fail<DataError>("{} has {} and {} has {}; merged pools need the same ones.", source.name(),
                      Counted(theirs.schema.fields.size(), "column"), state_->store->name(),
                      origin.schema.fields.size());
    }
    const bool moments = std::ranges::any_of(
        listing.entries, [](const Entry& entry) { return entry.fingerprint_rows == 0; });
    if (theirs.pinned_space && (moments || !ours))
      origin.space = source.Get(theirs.pinned_space, theirs, context);
    if (moments && ours &&
        !(ours->pinned_space &&
          LoadSpace(state_->store->Get(ours->pinned_space, *ours, context), *ours)
              .MeasuresLike(LoadSpace(origin.space, theirs)))) {
      Fail<DataError>(
          "{} has members without rows, which fit only its own scaling. Start both pools from "
          "copies of one pinned pool.",
          source.name());
    }
    state_->Insert(CopyMembers(source, listing, origin, context), origin, replace, context);
  });
}

Model Pool::Export(const std::string& name, const Runtime& runtime) const {
  const Context context(runtime);
  Store& store = *state_->store;
  return UntilUnchanged([&] {
    RequireHead(store, context);
    const auto [head, entries] = store.List(context);
    const auto entry = std::ranges::find(entries, name, &Entry::name);
    if (entry == entries.end()) FailOnName(store, name);
    if (!entry->model)
      Fail<DataError>("{} has no model of poolwise's own to export.", Quoted(name));
    return Model::Parse(store.Get(entry->model, *head, context), store.readers());
  });
}

void Pool::Pin(bool pinned, const Runtime& runtime) {
  const Context context(runtime);
  UntilUnchanged([&] {
    const SnapshotPtr snapshot = state_->Current(context);
    if (pinned == static_cast<bool>(snapshot->head().pinned_space)) return;
    if (!snapshot->all_have_rows())
      Fail<DataError>("the pool must stay pinned while it has members without rows.");
    const auto pin = [&](Store::Transaction& transaction) {
      if (!transaction.head || transaction.head->next_blob != snapshot->head().next_blob ||
          transaction.head->entry_sum != snapshot->head().entry_sum)
        throw PoolChanged();
      transaction.Erase(transaction.head->pinned_space);
      transaction.head->pinned_space =
          pinned ? transaction.Put(snapshot->space().Save().Serialize()) : BlobRef{};
    };
    state_->store->Write(pin, context);
  });
}

void Pool::Index(const Runtime& runtime) {
  const Context context(runtime);
  UntilUnchanged([&] { state_->Current(context)->StoreCaches(context); });
}

Ranking Pool::Rank(const Batch& batch, const RankOptions& options, const Runtime& runtime) const {
  const Context context(runtime);
  return UntilUnchanged([&] {
    const SnapshotPtr snapshot = state_->Current(context);
    CheckRankOptions(options, snapshot->head(), batch);
    return RankOnce(snapshot, batch, options, context);
  });
}

Blend Pool::Choose(const Batch& batch, const BlendOptions& options, const Runtime& runtime) const {
  const Context context(runtime);
  return UntilUnchanged(
      [&] { return ChooseBlend(state_->Current(context), batch, options, context); });
}

Blend Pool::RestoreBlend(std::string_view bytes, const Runtime& runtime) const {
  const Context context(runtime);
  const SnapshotPtr snapshot = state_->Current(context);
  return Blend(std::make_shared<Blend::State>(
      snapshot, LoadVoters(Record::Parse(bytes), *snapshot, context), context));
}

Predictions Pool::Predict(const Table& batch, const BlendOptions& options,
                          const Runtime& runtime) const {
  return Choose(batch, options, runtime).Predict(batch, {}, runtime);
}

std::string Pool::Summarize(const Table& part, std::size_t first_row, std::size_t total_rows,
                            const Runtime& runtime) const {
  const Context context(runtime);
  return UntilUnchanged([&] {
    return Query::Summarize(*state_->Current(context), part, first_row, total_rows, context)
        .Serialize();
  });
}

}  // namespace poolwise
