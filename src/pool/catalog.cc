// Reads a pool. add.cc makes members, and changes.cc writes.
#include "pool/catalog.h"

#include <map>

#include "base/fail.h"
#include "store/store.h"

namespace poolwise {
namespace {

PoolInfo SummaryOf(const Metadata& metadata, const PoolOptions& given) {
  return {metadata.schema,    metadata.Resolve(given), static_cast<bool>(metadata.pinned_space),
          metadata.Classes(), metadata.label_type,     {},
          metadata.settings};
}

}  // namespace

std::size_t PoolInfo::StoredRows() const {
  std::size_t stored = 0;
  for (const MemberInfo& one : models)
    stored += std::min(one.rows, one.fingerprint_rows + one.model_rows + one.sample_rows);
  return stored;
}

Catalog::Catalog(const std::string& path, PoolOptions given)
    : store_(std::make_shared<Store>(path)), given_(std::move(given)) {
  given_.Validate();
}

std::shared_ptr<Catalog> Catalog::Parse(std::string_view bytes, const PoolOptions& given) {
  auto catalog = std::make_shared<Catalog>("", given);
  catalog->store_->Deserialize(bytes);
  return catalog;
}

std::string Catalog::Serialize(const Context& context) const { return store_->Serialize(context); }
const std::string& Catalog::name() const { return store_->name(); }
bool Catalog::in_memory() const { return store_->path().empty(); }
bool Catalog::Exists() const { return store_->Exists(); }
void Catalog::RequireWritable() const { store_->RequireWritable(); }

void Catalog::RequireMembers(const Context& context) const {
  if (CountMembers(context) > 0) return;
  if (!Exists()) {
    Fail<FileError>("there is no pool at {}; {} makes one", name(),
                    Spelled("`pool add`", "`add`", "`Add`"));
  }
  Fail<DataError>("{} has no members; add one first.", name());
}

void Catalog::FailOnName(const std::string& member) const {
  Fail<DataError>("{} has no member {}; {} shows the names.", name(), Quoted(member),
                  Spelled("`pool list`", "`names`", "`Info`"));
}

std::optional<PoolInfo> Catalog::Summary(const Context& context) const {
  const auto metadata = store_->ReadMetadata(context);
  return metadata ? std::optional(SummaryOf(*metadata, given_)) : std::nullopt;
}

PoolInfo Catalog::Info(const Context& context) const {
  const Listing listing = store_->List(context);
  if (!listing.metadata) return {.options = Overlay(given_, PoolOptions::Defaults())};
  PoolInfo info = SummaryOf(*listing.metadata, given_);
  info.models = Map(listing.members,
                    [&](const MemberRecord& record) { return listing.metadata->Info(record); });
  return info;
}

std::size_t Catalog::CountMembers(const Context& context) const {
  const auto metadata = store_->ReadMetadata(context);
  return metadata ? metadata->members : 0;
}

bool Catalog::Has(const std::string& member, const Context& context) const {
  return !store_->Find(member, context).members.empty();
}

bool Catalog::HasSamples(const Context& context) const {
  const auto metadata = store_->ReadMetadata(context);
  return metadata && metadata->sampled_members > 0;
}

std::uint64_t Catalog::HashOfUsersMembers(const Context& context) const {
  std::uint64_t sum = 0;
  for (const MemberRecord& record : store_->List(context).members)
    sum += record.learned ? 0 : Hash(record.name, record.fingerprint.hash ^ record.model.hash);
  return sum;
}

SnapshotPtr Catalog::Current(const Context& context) {
  const auto metadata = store_->ReadMetadata(context);
  if (!metadata || metadata->members == 0) RequireMembers(context);
  const auto lock = context.Lock(snapshot_mutex_);
  if (snapshot_ && snapshot_->listing_->metadata == metadata) return snapshot_;
  Listing listing = store_->List(context);
  if (listing.members.empty()) throw PoolChanged();
  return snapshot_ = std::make_shared<Snapshot>(store_, std::move(listing), given_, snapshot_.get(),
                                                Context(context, 0));
}

Model Catalog::Export(const std::string& member, const Context& context) const {
  return UntilUnchanged([&] {
    RequireMembers(context);
    const Listing listing = store_->List(context);
    const auto record = std::ranges::find(listing.members, member, &MemberRecord::name);
    if (record == listing.members.end()) FailOnName(member);
    if (!record->model || record->kind != ModelKind::kNative)
      Fail<DataError>("{} has no model of poolwise's own to export.", Quoted(member));
    return Model::Parse(store_->Get(record->model, *listing.metadata, context), store_->readers());
  });
}

std::optional<Catalog::StoredSample> Catalog::FindSample(const std::string& member,
                                                         const Schema& schema,
                                                         const Context& context) const {
  const Listing listing = store_->Find(member, context);
  if (listing.members.empty() || !listing.members.front().sample) return std::nullopt;
  const MemberRecord& record = listing.members.front();
  const std::string bytes = store_->Get(record.sample, *listing.metadata, context);
  return StoredSample{{Record::Parse(bytes), schema, listing.metadata->label_type},
                      record.sample.hash,
                      record.rows};
}

MemberCopies Catalog::Copy(const std::function<bool(const std::string&)>& wanted,
                           const Context& context) const {
  const Listing listing = store_->List(context);
  if (!listing.metadata) throw PoolChanged();
  const Metadata& metadata = *listing.metadata;
  const auto get = [&](BlobRef blob) { return blob ? store_->Get(blob, metadata, context) : ""; };
  MemberCopies copies{.spec = {metadata.schema, metadata.Resolve(given_), metadata.label_type,
                               get(metadata.pinned_space), store_->readers(), metadata.settings}};
  std::map<std::uint64_t, std::shared_ptr<const std::string>> overalls = {{0, nullptr}};
  for (const MemberRecord& record : listing.members) {
    if (!wanted(record.name)) continue;
    context.Check();
    if (!overalls.contains(record.overall.id))
      overalls[record.overall.id] = std::make_shared<std::string>(get(record.overall));
    copies.members.push_back({metadata.Info(record),
                              Fingerprint(Record::Parse(get(record.fingerprint)), metadata.schema),
                              get(record.model), overalls[record.overall.id]});
    if (record.sample)
      copies.members.back().sample.emplace(Record::Parse(get(record.sample)), metadata.schema,
                                           metadata.label_type);
  }
  return copies;
}

}  // namespace poolwise
