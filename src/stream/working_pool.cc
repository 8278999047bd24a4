#include "stream/working_pool.h"

#include "base/fail.h"
#include "predict/stored_fit.h"

namespace poolwise {
namespace {

// With fewer members than this, a new one may still change the right scaling a good deal.
constexpr std::size_t kMembersToPin = 32;

std::shared_ptr<Catalog> CopyOf(const Catalog& original, std::string_view bytes) {
  auto copy = Catalog::Parse(bytes, original.given());
  const Kernel::Type kernel = copy->Info(Context(Runtime())).options.kernel->type;
  if (kernel != Kernel::Type::kGaussian && kernel != Kernel::Type::kLaplacian)
    Fail<OptionError>("a stream needs a pool with the Gaussian or the Laplacian kernel");
  return copy;
}

}  // namespace

WorkingPool::WorkingPool(const Pool& pool, const StreamOptions& options, const Context& context)
    : users_(CatalogOf(pool)),
      copy_(CopyOf(*users_, SerializeWithoutSamples(*users_, !options.route_only, context))),
      learns_(options.learn),
      max_models_(options.max_models),
      seed_(options.train.seed) {
  if (!options.learn) users_->RequireMembers(context);
}

WorkingPool::WorkingPool(const Pool& pool, const StreamOptions& options, const Record& record)
    : users_(CatalogOf(pool)),
      copy_(CopyOf(*users_, record.GetOne<std::string>("pool"))),
      learns_(options.learn),
      max_models_(options.max_models),
      seed_(options.train.seed) {
  const auto& names = record.Get<std::string>("names");
  const auto& rows = record.Get<double>("last_used", names.size());
  for (std::size_t i = 0; i < names.size(); ++i)
    last_used_[names[i]] = static_cast<std::size_t>(rows[i]);
  for (const std::string& name : record.Get<std::string>("unpublished")) unpublished_.insert(name);
}

Record WorkingPool::Save() const {
  Record record;
  record.PutOne("pool", copy_->Serialize(Context(Runtime())))
      .Put("unpublished", std::vector(unpublished_.begin(), unpublished_.end()))
      .Put("names", Map(last_used_, [](const auto& one) { return one.first; }))
      .Put("last_used",
           Map(last_used_, [](const auto& one) { return static_cast<double>(one.second); }));
  return record;
}

const SnapshotPtr& WorkingPool::Current(const Context& context) {
  if (snapshot_) return snapshot_;
  const std::size_t members = copy_->CountMembers(context);
  if (members >= kMembersToPin) copy_->Pin(true, context);
  if (members > 0) snapshot_ = copy_->Current(context);
  return snapshot_;
}

std::optional<PoolInfo> WorkingPool::Summary() const { return copy_->Summary(Context(Runtime())); }

bool WorkingPool::UsersHasChanged(const Context& context) const {
  return users_->HashOfUsersMembers(context) != copy_->HashOfUsersMembers(context) ||
         (copy_->Summary(context) && !users_->Summary(context));
}

void WorkingPool::Announce(const Context& context) const {
  if (!learns_ || users_->in_memory()) return;
  users_->RequireWritable();
  if (!users_->Exists()) return;
  context.Notice(fmt::format(
      "the stream will add the models that it learns to {}, and later remove the unused ones; to "
      "keep that file as it is, give the stream a copy",
      users_->name()));
}

void WorkingPool::Publish(const Context& context) {
  if (unpublished_.empty()) return;
  std::set<std::string> gone = unpublished_;
  const auto is_new = [&](const std::string& name) {
    return gone.erase(name) > 0 && !users_->Has(name, context);
  };
  auto [members, spec] = copy_->Copy(is_new, context);
  spec.space.clear();  // Only the copy is pinned.
  spec.settings = {};
  spec.readers = readers_;
  if (!members.empty()) users_->Insert(members, spec, /*replace=*/false, context);
  for (const std::string& name : gone) users_->RemoveIfLearned(name, context);
  unpublished_.clear();
}

Catalog& WorkingPool::CopyToChange(const Context& context) {
  if (std::exchange(shared_, false)) copy_ = CopyOf(*copy_, copy_->Serialize(context));
  snapshot_.reset();
  return *copy_;
}

std::string WorkingPool::Add(const Dataset& rows, const Model& model, Tracker& tracker,
                             const Context& context) {
  const PoolSpec spec{rows.schema, copy_->Info(context).options, rows.label_type};
  NewMember member{{.learned = true}, Fingerprint(rows, spec.options, Random(seed_), context)};
  member.SetModel(model);
  // It is named by its content, so that a stream that is run again writes the same member again.
  const std::string name = member.info.name =
      fmt::format("learned-{}-{:08x}", tracker.summary().rows, Hash(member.model) >> 32U);
  Catalog& copy = CopyToChange(context);
  if (!copy.Has(name, context)) copy.Insert({&member, 1}, spec, /*replace=*/false, context);
  unpublished_.insert(name);
  MarkUsed(name, tracker.summary().rows + 1);
  tracker.Note(StreamEvent::Kind::kModelAdded, name,
               "from " + Counted(rows.features.rows(), "labelled row"));
  RemoveLongestUnused(tracker, context);
  return name;
}

void WorkingPool::Reshape(const Schema& schema, Tracker& tracker, const Context& context) {
  const std::vector<MemberInfo> removed = copy_->Info(context).models;
  users_->ReplaceSchema(schema, context);
  CopyToChange(context).ReplaceSchema(schema, context);
  last_used_.clear();
  for (const MemberInfo& member : removed)
    tracker.Note(StreamEvent::Kind::kModelRemoved, member.name, "the columns have changed");
}

void WorkingPool::RemoveLongestUnused(Tracker& tracker, const Context& context) {
  std::vector<MemberInfo> learned = copy_->Info(context).models;
  std::erase_if(learned, [](const MemberInfo& one) { return !one.learned; });
  std::ranges::stable_sort(learned, std::greater<>(),
                           [&](const MemberInfo& one) { return last_used_[one.name]; });
  for (; learned.size() > max_models_; learned.pop_back()) {
    const std::string& name = learned.back().name;
    CopyToChange(context).RemoveIfLearned(name, context);
    unpublished_.insert(name);
    last_used_.erase(name);
    tracker.Note(StreamEvent::Kind::kModelRemoved, name, "the longest unused");
  }
}

}  // namespace poolwise
