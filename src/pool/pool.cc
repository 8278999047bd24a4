#include "poolwise/pool.h"

#include <map>

#include "base/fail.h"
#include "pool/blend.h"
#include "pool/diagnosis.h"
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
  ranking.diagnose = [=, ranked = std::move(ranked)](const Runtime& runtime) {
    return Diagnose(*snapshot, *probe, ranked, leaders, Context(runtime));
  };
  return ranking;
}

// The members of `source`, with their columns in the order of `origin`'s.
std::vector<NewMember> CopyMembers(Store& source, const Store::Listing& listing,
                                   const Origin& origin, const Context& context) {
  const Head& head = *listing.head;
  std::map<std::uint64_t, std::shared_ptr<const std::string>> overalls = {{0, nullptr}};
  return Map(listing.entries, [&](const Entry& entry) {
    context.Check();
    NewMember member{entry,
                     Fingerprint(Record::Parse(source.Get(entry.fingerprint, head)), head.schema)};
    Table& cells = member.fingerprint.cells;
    if (cells.rows() > 0)
      cells = Conform(origin.schema, Table(cells.columns(), source.name(), head.schema.named));
    if (entry.model) member.model = source.Get(entry.model, head);
    if (!overalls.contains(entry.overall.id))
      overalls[entry.overall.id] = std::make_shared<std::string>(source.Get(entry.overall, head));
    member.overall = overalls[entry.overall.id];
    return member;
  });
}

}  // namespace

Pool::Pool(const PoolOptions& options) : state_(std::make_shared<State>("", options)) {}

Pool::Pool(const std::filesystem::path& path, const PoolOptions& options)
    : state_(std::make_shared<State>(path.string(), options)) {
  if (path.empty()) Fail<OptionError>("the pool's path is empty");
  if (const auto head = state_->store->ReadHead()) head->Resolve(options);
}

Pool Pool::Parse(std::string_view bytes, const PoolOptions& options) {
  Pool pool(options);
  pool.state_->store->Deserialize(bytes);
  return pool;
}

std::string Pool::Serialize() const { return state_->store->Serialize(); }

Pool Pool::WithoutMembers() const {
  Pool empty(state_->given);
  if (const auto head = state_->store->ReadHead())
    empty.state_->Insert({}, {head->schema, head->options, head->label_type}, false);
  return empty;
}

bool Pool::Recognizes(const std::filesystem::path& path) {
  return FileStartsWith(path, "SQLite format 3");
}

std::optional<Schema> Pool::schema() const {
  const auto head = state_->store->ReadHead();
  return head ? std::optional(head->schema) : std::nullopt;
}

std::vector<std::string> Pool::classes() const {
  const auto head = state_->store->ReadHead();
  return head ? head->Classes() : std::vector<std::string>();
}

LabelType Pool::label_type() const {
  const auto head = state_->store->ReadHead();
  return head ? head->label_type : LabelType::kText;
}

PoolInfo Pool::Info() const {
  const auto [head, entries] = state_->store->List();
  if (!head) return {.options = Overlay(state_->given, DefaultPoolOptions())};
  return {head->schema,
          head->Resolve(state_->given),
          static_cast<bool>(head->pinned_space),
          head->Classes(),
          head->label_type,
          Map(entries, [](const Entry& entry) { return entry.Info(); })};
}

void Pool::Remove(const std::vector<std::string>& names) {
  RequireHead(*state_->store);
  state_->store->Write([&](Store::Transaction& transaction) {
    for (const std::string& name : names) {
      const std::optional<Entry> entry = transaction.Find(name);
      if (!entry) FailOnName(*state_->store, name);
      EraseMember(transaction, *entry);
    }
  });
}

void Pool::Merge(const Pool& other, bool replace, const Runtime& runtime) {
  Store& source = *other.state_->store;
  UntilUnchanged([&] {
    RequireHead(source);
    const Store::Listing listing = source.List();
    const Head& theirs = *listing.head;
    const auto ours = state_->store->ReadHead();
    Origin origin{ours ? ours->schema : theirs.schema, theirs.Resolve(state_->given),
                  theirs.label_type};
    if (origin.schema.fields.size() != theirs.schema.fields.size()) {
      Fail<DataError>("{} has {} and {} has {}; merged pools need the same ones.", source.name(),
                      Counted(theirs.schema.fields.size(), "column"), state_->store->name(),
                      origin.schema.fields.size());
    }
    const bool moments = std::ranges::any_of(
        listing.entries, [](const Entry& entry) { return entry.fingerprint_rows == 0; });
    if (theirs.pinned_space && (moments || !ours))
      origin.space = source.Get(theirs.pinned_space, theirs);
    if (moments && ours && ours->pinned_space.hash != theirs.pinned_space.hash) {
      Fail<DataError>(
          "{} has members without rows, which fit only its own scaling. Start both pools from "
          "copies of one pinned pool.",
          source.name());
    }
    state_->Insert(CopyMembers(source, listing, origin, Context(runtime)), origin, replace);
  });
}

Model Pool::Export(const std::string& name) const {
  Store& store = *state_->store;
  return UntilUnchanged([&] {
    RequireHead(store);
    const auto [head, entries] = store.List();
    const auto entry = std::ranges::find(entries, name, &Entry::name);
    if (entry == entries.end()) FailOnName(store, name);
    if (!entry->model)
      Fail<DataError>("{} has no model of poolwise's own to export.", Quoted(name));
    return Model::Parse(store.Get(entry->model, *head));
  });
}

void Pool::Pin(bool pinned, const Runtime& runtime) {
  UntilUnchanged([&] {
    const SnapshotPtr snapshot = state_->Current(Context(runtime));
    if (pinned == static_cast<bool>(snapshot->head().pinned_space)) return;
    if (!snapshot->all_have_rows())
      Fail<DataError>("the pool must stay pinned while it has members without rows.");
    state_->store->Write([&](Store::Transaction& transaction) {
      Head& head = *transaction.head;
      if (head.next_blob != snapshot->head().next_blob ||
          head.entry_sum != snapshot->head().entry_sum)
        throw PoolChanged();
      transaction.Erase(head.pinned_space);
      head.pinned_space =
          pinned ? transaction.Put(snapshot->space().Save().Serialize()) : BlobRef{};
    });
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
