#include "stream/library.h"

#include "base/fail.h"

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

}  // namespace

Library::Library(const Pool& pool, const StreamOptions& options)
    : users_(pool),
      own_(CopyOf(pool, pool.Serialize())),
      most_learned_(options.most_learned),
      seed_(options.train.seed) {
  if (!options.learn) RequireHead(*pool.state().store);
}

Library::Library(const Pool& pool, const StreamOptions& options, const Record& record)
    : users_(pool),
      own_(CopyOf(pool, record.GetOne<std::string>("pool"))),
      most_learned_(options.most_learned),
      seed_(options.train.seed) {
  const auto& names = record.Get<std::string>("names");
  const auto& rows = record.Get<double>("last_used", names.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    last_used_[names[i]] = static_cast<std::size_t>(rows[i]);
}

Record Library::Save() const {
  Record record;
  record.PutOne("pool", own_.Serialize())
      .Put("names", Map(last_used_, [](const auto& one) { return one.first; }))
      .Put("last_used",
           Map(last_used_, [](const auto& one) { return static_cast<double>(one.second); }));
  return record;
}

bool Library::UsersHasChanged() const {
  const auto contents = [](const Pool& pool) {
    std::uint64_t sum = 0;
    for (const Entry& entry : pool.state().store->List().entries)
      sum += entry.learned ? 0 : Hash(entry.name, entry.fingerprint.hash ^ entry.model.hash);
    return sum;
  };
  return contents(users_) != contents(own_) || (own_.schema() && !users_.schema());
}

const SnapshotPtr& Library::Current(const Context& context) {
  if (snapshot_) return snapshot_;
  const auto head = own_.state().store->ReadHead();
  if (!head || head->members == 0) return snapshot_;
  if (head->members >= kMembersToPin && !head->pinned_space) own_.Pin();
  return snapshot_ = own_.state().Current(context);
}

std::string Library::Add(const Dataset& rows, const Model& model, Tracker& tracker,
                         const Context& context) {
  const Origin origin{rows.schema, own_.Info().options, rows.label_type};
  NewMember member{{.learned = true}, Fingerprint(rows, origin.options, Random(seed_), context)};
  member.SetModel(model);
  // Named by content, so that a stream run again from a checkpoint writes the same member again.
  const std::string name = member.entry.name =
      fmt::format("learned-{}-{:08x}", tracker.summary().rows, Hash(member.model) >> 32U);
  for (const Pool* pool : {&users_, &own_}) {
    if (!pool->state().store->Has(name)) pool->state().Insert({&member, 1}, origin, false);
  }
  snapshot_.reset();
  MarkUsed(name, tracker.summary().rows + 1);
  tracker.Note(StreamEvent::Kind::kModelAdded, name,
               "from " + Counted(rows.features.rows(), "labelled row"));
  RemoveLongestUnused(tracker);
  return name;
}

void Library::Reshape(const Schema& schema, Tracker& tracker) {
  const std::vector<MemberInfo> removed = own_.Info().models;
  for (const Pool* pool : {&users_, &own_}) {
    if (!pool->schema()) continue;
    pool->state().store->Write([&](Store::Transaction& transaction) {
      for (const Entry& entry : transaction.Entries()) {
        if (!entry.learned) {
          Fail<DataError>(
              "a column has come, or shown its type, that the pool's member {} cannot read. Start "
              "the stream again on that pool, or on an empty one.",
              Quoted(entry.name));
        }
        EraseMember(transaction, entry);
      }
      transaction.Erase(std::exchange(transaction.head->pinned_space, {}));
      transaction.head->schema = schema;
    });
  }
  snapshot_.reset();
  last_used_.clear();
  for (const MemberInfo& member : removed)
    tracker.Note(StreamEvent::Kind::kModelRemoved, member.name, "the columns have changed");
}

void Library::RemoveLongestUnused(Tracker& tracker) {
  std::vector<MemberInfo> learned = own_.Info().models;
  std::erase_if(learned, [](const MemberInfo& one) { return !one.learned; });
  std::ranges::stable_sort(learned, std::greater<>(),
                           [&](const MemberInfo& one) { return last_used_[one.name]; });
  for (; learned.size() > most_learned_; learned.pop_back()) {
    const std::string& name = learned.back().name;
    for (const Pool* pool : {&users_, &own_}) {
      pool->state().store->Write([&](Store::Transaction& transaction) {
        // The user may have removed it since, or put a member of their own in its place.
        if (const auto entry = transaction.Find(name); entry && entry->learned)
          EraseMember(transaction, *entry);
      });
    }
    last_used_.erase(name);
    tracker.Note(StreamEvent::Kind::kModelRemoved, name, "the longest unused");
  }
}

}  // namespace poolwise
