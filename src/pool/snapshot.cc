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
      infos_(Map(listing_->members,
                 [&](const MemberRecord& record) { return listing_->metadata->Info(record); })),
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
  const Metadata& before = *previous.listing_->metadata;
  if (before.FitKey() == listing_->metadata->FitKey() &&
      before.SettingsKey() == listing_->metadata->SettingsKey())
    fit_slot_ = previous.fit_slot_;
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
const PoolSettings& Snapshot::settings() const { return listing_->metadata->settings; }
bool Snapshot::pinned() const { return static_cast<bool>(listing_->metadata->pinned_space); }

std::string Snapshot::Signature() const {
  const Metadata& metadata = *listing_->metadata;
  return fmt::format("{:x} {:x} {:x}", metadata.SpaceKey(), metadata.member_sum, metadata.FitKey());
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

std::uint64_t Snapshot::overall_id(std::size_t i) const {
  constexpr std::uint64_t kOfFit = std::numeric_limits<std::uint64_t>::max();
  return info(i).has_overall && info(i).sample_rows > 0 ? kOfFit : listing_->members[i].overall.id;
}

std::size_t Snapshot::sampled_members() const { return listing_->metadata->sampled_members; }

Indices Snapshot::Sampled() const {
  return Where(size(),
               [&](std::size_t i) { return static_cast<bool>(listing_->members[i].sample); });
}

Sample Snapshot::LoadSample(std::size_t i, const Context& context) const {
  return {Record::Parse(store_->Get(listing_->members[i].sample, *listing_->metadata, context)),
          schema(), label_type()};
}

Fingerprint Snapshot::LoadFingerprint(std::size_t i, const Context& context) const {
  Fingerprint fingerprint(
      Record::Parse(store_->Get(listing_->members[i].fingerprint, *listing_->metadata, context)),
      schema());
  RequireStored(fingerprint.cells.rows() == info(i).fingerprint_rows, "fingerprint");
  return fingerprint;
}

Indices Snapshot::Spread() const {
  constexpr std::size_t kMaxMembers = 24;
  return Random(0).Sample(size(), kMaxMembers);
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

std::optional<Record> Snapshot::ReadFit(const Context& context) const {
  return store_->ReadCache(kFitCache, listing_->metadata->FitKey(), context);
}

// The state may have moved on in ways that leave the fit as it is.
bool Snapshot::WriteFit(const Record& fit, bool required, const Context& context) const {
  const std::uint64_t key = listing_->metadata->FitKey();
  for (auto seen = listing_->metadata; seen && seen->FitKey() == key;
       seen = store_->ReadMetadata(context)) {
    try {
      return store_->WriteCache(kFitCache, key, fit, *seen, required, context);
    } catch (const PoolChanged&) {
      context.Check();
    }
  }
  return false;
}

std::string Snapshot::SerializeWithoutSamples(const std::optional<Record>& fit,
                                              const Context& context) const {
  const Metadata& ours = *listing_->metadata;
  Store copy("");
  const auto fill = [&](Store::Transaction& transaction) {
    Metadata& theirs = transaction.metadata.emplace(ours.schema, ours.options, ours.label_type);
    theirs.members_by_class = ours.members_by_class;
    theirs.settings = ours.settings;
    std::map<std::uint64_t, BlobRef> copied = {{0, {}}};
    const auto take = [&](BlobRef blob) {
      if (!copied.contains(blob.id))
        copied[blob.id] = transaction.Put(store_->Get(blob, ours, context));
      return copied[blob.id];
    };
    theirs.pinned_space = take(ours.pinned_space);
    for (MemberRecord record : listing_->members) {
      for (BlobRef* blob : {&record.fingerprint, &record.model, &record.overall})
        *blob = take(*blob);
      record.sample.id = 0;
      transaction.Insert(record);
    }
  };
  copy.Write(fill, context);
  const auto metadata = copy.ReadMetadata(context);
  if (fit) copy.WriteCache(kFitCache, ours.FitKey(), *fit, *metadata, /*required=*/true, context);
  copy.WriteCache(kSpaceCache, ours.SpaceKey(), space_->Save(), *metadata, /*required=*/true,
                  context);
  return copy.Serialize(context);
}

void Snapshot::CacheSpace(const Context& context) const {
  if (!pinned())
    WriteCache(kSpaceCache, [&] { return space_->Save(); }, /*required=*/true, context);
}

}  // namespace poolwise
