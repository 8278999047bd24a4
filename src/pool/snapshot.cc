#include "pool/snapshot.h"

#include "base/fail.h"
#include "store/store.h"

namespace poolwise {
namespace {

// Once this many bytes are kept, further members and models are read again each time.
constexpr std::size_t kMaxKeptBytes = std::size_t{2} << 30U;
// The number in a cache's name changes with its layout or its meaning.
constexpr std::string_view kSpaceCache = "space 1";

std::size_t BytesOf(const Member& member) {
  // A cell is held as a double and as a float, and a little is lost to padding.
  constexpr std::size_t kBytesPerCell = 13;
  constexpr std::size_t kFixedBytes = 1024;
  return kFixedBytes + member.points.cells().size() * kBytesPerCell;
}

}  // namespace

Snapshot::Snapshot(std::shared_ptr<Store> store, Listing listing, const PoolOptions& given,
                   const Snapshot* previous, const Context& context)
    : store_(std::move(store)),
      listing_(std::make_unique<Listing>(std::move(listing))),
      infos_(Map(listing_->members, [](const MemberRecord& record) { return record.Info(); })),
      options_(listing_->metadata->Resolve(given)),
      classes_(listing_->metadata->Classes()),
      members_(size()) {
  if (options_.kernel->type == Kernel::Type::kCustom && !options_.kernel->function) {
    Fail<OptionError>("{} was built with a custom kernel; open it from C++ with that kernel",
                      store_->name());
  }
  for (const MemberInfo& info : infos_) {
    all_have_rows_ = all_have_rows_ && info.fingerprint_rows > 0;
    stored_rows_ += static_cast<double>(info.fingerprint_rows);
  }
  const Metadata& metadata = *listing_->metadata;
  const bool same_space = previous != nullptr &&
                          previous->listing_->metadata->SpaceKey() == metadata.SpaceKey() &&
                          previous->listing_->metadata->SettingsKey() == metadata.SettingsKey();
  space_ = same_space ? previous->space_ : LoadSpace(context);
  RequireStored(all_have_rows_ || space_->engine().polynomial(), "kernel");
  if (previous != nullptr) TakeOver(*previous);
}

Snapshot::~Snapshot() = default;

std::shared_ptr<const Space> Snapshot::LoadSpace(const Context& context) const {
  const Metadata& metadata = *listing_->metadata;
  const std::optional<Record> stored =
      pinned() ? Record::Parse(store_->Get(metadata.pinned_space, metadata, context))
               : ReadCache(kSpaceCache, context);
  if (stored) return std::make_shared<Space>(*stored, schema(), *options_.kernel);
  const auto load = [&](std::size_t i) { return LoadFingerprint(i, context); };
  auto space = std::make_shared<Space>(SpaceOf(options_, FingerprintHashes(), load, context));
  WriteCache(kSpaceCache, [&] { return space->Save(); }, /*required=*/false, context);
  return space;
}

void Snapshot::TakeOver(const Snapshot& previous) {
  const std::scoped_lock lock(previous.mutex_);
  for (std::size_t i = 0; i < size(); ++i) {
    for (const BlobRef blob : {listing_->members[i].model, listing_->members[i].overall}) {
      if (const auto kept = previous.models_.find(blob.hash); kept != previous.models_.end())
        models_.insert(*kept);
    }
    if (space_ != previous.space_) continue;
    const std::optional<std::size_t> same = previous.Find(info(i).name);
    if (!same || previous.fingerprint_hash(*same) != fingerprint_hash(i)) continue;
    members_[i] = previous.members_[*same];
    if (members_[i]) kept_bytes_ += BytesOf(*members_[i]);
  }
}

const Schema& Snapshot::schema() const { return listing_->metadata->schema; }
LabelType Snapshot::label_type() const { return listing_->metadata->label_type; }
bool Snapshot::pinned() const { return static_cast<bool>(listing_->metadata->pinned_space); }

std::string Snapshot::Signature() const {
  return fmt::format("{:x} {:x}", listing_->metadata->SpaceKey(), listing_->metadata->member_sum);
}

std::optional<std::size_t> Snapshot::Find(const std::string& name) const {
  const auto found = std::ranges::lower_bound(infos_, name, {}, &MemberInfo::name);
  if (found == infos_.end() || found->name != name) return std::nullopt;
  return found - infos_.begin();
}

std::uint64_t Snapshot::fingerprint_hash(std::size_t i) const {
  return listing_->members[i].fingerprint.hash;
}

std::vector<std::uint64_t> Snapshot::FingerprintHashes() const {
  return Map(listing_->members, [](const MemberRecord& record) { return record.fingerprint.hash; });
}

std::uint64_t Snapshot::overall_id(std::size_t i) const { return listing_->members[i].overall.id; }

Fingerprint Snapshot::LoadFingerprint(std::size_t i, const Context& context) const {
  Fingerprint fingerprint(
      Record::Parse(store_->Get(listing_->members[i].fingerprint, *listing_->metadata, context)),
      schema());
  RequireStored(fingerprint.cells.rows() == info(i).fingerprint_rows, "fingerprint");
  return fingerprint;
}

bool Snapshot::Affords(std::size_t bytes) const {
  if (kept_bytes_ + bytes > kMaxKeptBytes) return false;
  kept_bytes_ += bytes;
  return true;
}

MemberPtr Snapshot::member(std::size_t i, const Context& context) const {
  if (const std::scoped_lock lock(mutex_); members_[i]) return members_[i];
  auto member = std::make_shared<const Member>(LoadFingerprint(i, context), *space_, options_,
                                               pinned(), context);
  const std::scoped_lock lock(mutex_);
  if (!members_[i] && Affords(BytesOf(*member))) members_[i] = member;
  return member;
}

bool Snapshot::Holds(std::span<const std::size_t> members) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(members, [&](std::size_t i) { return members_[i] != nullptr; });
}

std::string Snapshot::LoadModelBytes(std::size_t i, const Context& context) const {
  return store_->Get(listing_->members[i].model, *listing_->metadata, context);
}

Model Snapshot::model(std::size_t i, bool overall, const Context& context) const {
  const BlobRef blob = overall ? listing_->members[i].overall : listing_->members[i].model;
  if (const std::scoped_lock lock(mutex_); models_.contains(blob.hash))
    return models_.at(blob.hash);
  const std::string bytes =
      overall ? store_->Get(blob, *listing_->metadata, context) : LoadModelBytes(i, context);
  Model model = Model::Parse(bytes);
  const std::scoped_lock lock(mutex_);
  if (Affords(bytes.size())) models_.emplace(blob.hash, model);
  return model;
}

std::optional<Record> Snapshot::ReadCache(std::string_view name, const Context& context) const {
  return store_->ReadCache(name, listing_->metadata->SpaceKey(), context);
}

void Snapshot::WriteCache(std::string_view name, const std::function<Record()>& make, bool required,
                          const Context& context) const {
  // A pool in memory needs no cache, because the snapshot already holds the result.
  if (store_->path().empty() && !required) return;
  store_->WriteCache(name, listing_->metadata->SpaceKey(), make(), *listing_->metadata, required,
                     context);
}

void Snapshot::CacheSpace(const Context& context) const {
  if (!pinned())
    WriteCache(kSpaceCache, [&] { return space_->Save(); }, /*required=*/true, context);
}

}  // namespace poolwise
