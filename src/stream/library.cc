#include "stream/library.h"

#include "base/fail.h"
#include "pool/eraser.h"

namespace poolwise {
namespace {

// With fewer members than this, a new one may still change the right scaling a good deal.
constexpr std::size_t kMembersToPin = 32;

Pool CopyOf(const Pool& pool, std::string_view bytes) {
  Pool copy = Pool::Parse(bytes, pool.state().given);
  const Kernel::Type kernel = copy.Info().options.kernel->type;
  if (kernel != Kernel::Type::kGaussian && kernel != Kernel::Type::kLaplacian) {
    Fail<OptionError>("a stream needs a pool with the Gaussian or the Laplacian kernel");
  }
  return copy;
}

// The user may have removed a learned member since, or put one of their own in its place.
void RemoveLearned(Store& store, const std::string& name, const Context& context) {
  if (!store.Has(name, context)) return;
  const auto remove = [&](Store::Transaction& transaction) {
    if (!transaction.head) throw PoolChanged();
    Eraser eraser(transaction);
    if (const auto entry = transaction.Find(name); entry && entry->learned) eraser.Erase(*entry);
    eraser.Finish();
  };
  store.Write(remove, context);
}

}  // namespace

Library::Library(const Pool& pool, const StreamOptions& options, const Context& context)
    : users_(pool),
      own_(CopyOf(pool, pool.state().store->Serialize(context))),
      learns_(options.learn),
      most_learned_(options.most_learned),
      seed_(options.train.seed) {
  if (!options.learn) RequireHead(*pool.state().store, context);
}

Library::Library(const Pool& pool, const StreamOptions& options, const Record& record)
    : users_(pool),
      own_(CopyOf(pool, record.GetOne<std::string>("pool"))),
      learns_(options.learn),
      most_learned_(options.most_learned),
      seed_(options.train.seed) {
  const auto& names = record.Get<std::string>("names");
  const auto& rows = record.Get<double>("last_used", names.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    last_used_[names[i]] = static_cast<std::size_t>(rows[i]);
  for (const std::string& name : record.Get<std::string>("unpublished")) unpublished_.insert(name);
}

Record Library::Save() const {
  Record record;
  record.PutOne("pool", own_.Serialize())
      .Put("unpublished", std::vector(unpublished_.begin(), unpublished_.end()))
      .Put("names", Map(last_used_, [](const auto& one) { return one.first; }))
      .Put("last_used",
           Map(last_used_, [](const auto& one) { return static_cast<double>(one.second); }));
  return record;
}

void Library::Announce(const Context& context) const {
  const Store& store = *users_.state().store;
  if (!learns_ || store.path().empty()) return;
  store.RequireWritable();
  if (!store.Exists()) return;
  context.Notice(fmt::format(
      "the stream will add the models that it learns to {}, and later remove the unused ones; to "
      "keep that file as it is, give the stream a copy",
      store.name()));
}

bool Library::UsersHasChanged(const Context& context) const {
  const auto contents = [&](const Pool& pool) {
    std::uint64_t sum = 0;
    for (const Entry& entry : pool.state().store->List(context).entries)
      sum += entry.learned ? 0 : Hash(entry.name, entry.fingerprint.hash ^ entry.model.hash);
    return sum;
  };
  return contents(users_) != contents(own_) ||
         (own_.schema() && !users_.state().store->ReadHead(context));
}

const SnapshotPtr& Library::Current(const Context& context) {
  if (snapshot_) return snapshot_;
  const auto head = own_.state().store->ReadHead(context);
  if (!head || head->members == 0) return snapshot_;
  if (head->members >= kMembersToPin && !head->pinned_space)
    own_.Pin(true, {.threads = context.threads()});
  return snapshot_ = own_.state().Current(context);
}

Pool::State& Library::OwnToChange() {
  if (std::exchange(shared_, false)) own_ = CopyOf(own_, own_.Serialize());
  snapshot_.reset();
  return own_.state();
}

std::string Library::Add(const Dataset& rows, const Model& model, Tracker& tracker,
                         const Context& context) {
  const Origin origin{rows.schema, own_.Info().options, rows.label_type};
  NewMember member{{.learned = true}, Fingerprint(rows, origin.options, Random(seed_), context)};
  member.SetModel(model);
  // Named by content, so that a stream run again from a checkpoint writes the same member again.
  const std::string name = member.entry.name =
      fmt::format("learned-{}-{:08x}", tracker.summary().rows, Hash(member.model) >> 32U);
  Pool::State& own = OwnToChange();
  if (!own.store->Has(name, context)) own.Insert({&member, 1}, origin, false, context);
  unpublished_.insert(name);
  MarkUsed(name, tracker.summary().rows + 1);
  tracker.Note(StreamEvent::Kind::kModelAdded, name,
               "from " + Counted(rows.features.rows(), "labelled row"));
  RemoveLongestUnused(tracker, context);
  return name;
}

void Library::Publish(const Context& context) {
  if (unpublished_.empty()) return;
  Store& own = *own_.state().store;
  const auto [head, entries] = own.List(context);
  std::set<std::string> gone = unpublished_;
  for (const Entry& entry : entries) {
    if (gone.erase(entry.name) == 0 || users_.state().store->Has(entry.name, context)) continue;
    const NewMember member{
        entry, Fingerprint(Record::Parse(own.Get(entry.fingerprint, *head, context)), head->schema),
        own.Get(entry.model, *head, context)};
    users_.state().Insert({&member, 1},
                          {.schema = head->schema,
                           .options = head->Resolve(own_.state().given),
                           .label_type = head->label_type,
                           .readers = readers_},
                          false, context);
  }
  for (const std::string& name : gone) RemoveLearned(*users_.state().store, name, context);
  unpublished_.clear();
}

void Library::Reshape(const Schema& schema, Tracker& tracker, const Context& context) {
  const std::vector<MemberInfo> removed = own_.Info().models;
  const auto reshape = [&](Store::Transaction& transaction) {
    if (!transaction.head) throw PoolChanged();
    transaction.Erase(std::exchange(transaction.head->pinned_space, {}));
    Eraser eraser(transaction);
    for (const Entry& entry : transaction.Entries()) {
      if (!entry.learned) {
        Fail<DataError>(
            "a column has come, or shown its type, that the pool's member {} cannot read. Start "
            "the stream again on that pool, or on an empty one.",
            Quoted(entry.name));
      }
      eraser.Erase(entry);
    }
    transaction.head->schema = schema;
  };
  if (users_.state().store->ReadHead(context)) users_.state().store->Write(reshape, context);
  if (own_.schema()) OwnToChange().store->Write(reshape, context);
  last_used_.clear();
  for (const MemberInfo& member : removed)
    tracker.Note(StreamEvent::Kind::kModelRemoved, member.name, "the columns have changed");
}

void Library::RemoveLongestUnused(Tracker& tracker, const Context& context) {
  std::vector<MemberInfo> learned = own_.Info().models;
  std::erase_if(learned, [](const MemberInfo& one) { return !one.learned; });
  std::ranges::stable_sort(learned, std::greater<>(),
                           [&](const MemberInfo& one) { return last_used_[one.name]; });
  for (; learned.size() > most_learned_; learned.pop_back()) {
    const std::string& name = learned.back().name;
    RemoveLearned(*OwnToChange().store, name, context);
    unpublished_.insert(name);
    last_used_.erase(name);
    tracker.Note(StreamEvent::Kind::kModelRemoved, name, "the longest unused");
  }
}

}  // namespace poolwise
