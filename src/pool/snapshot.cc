#include "pool/snapshot.h"

#include "base/fail.h"

namespace poolwise {
namespace {

// Members and models past this are read again each time.
constexpr std::size_t kMostKeptBytes = std::size_t{2} << 30U;
// The number in a cache's name changes with its layout or its meaning.
constexpr std::string_view kSpaceCache = "space 1";
constexpr std::string_view kIndexCache = "index 1";

std::size_t BytesOf(const Member& member) { return 1024 + member.points.cells().size() * 13; }

}  // namespace

Snapshot::Snapshot(std::shared_ptr<Store> store, Store::Listing listing, const PoolOptions& given,
                   const Snapshot* previous, const Context& context)
    : store_(std::move(store)),
      listing_(std::move(listing)),
      options_(head().Resolve(given)),
      classes_(head().Classes()),
      members_(size()) {
  if (options_.kernel->type == Kernel::Type::kCustom && !options_.kernel->function) {
    Fail<OptionError>("{} was built with a custom kernel; open it from C++ with that kernel",
                      store_->name());
  }
  for (const Entry& entry : listing_.entries) {
    all_have_rows_ = all_have_rows_ && entry.fingerprint_rows > 0;
    stored_rows_ += static_cast<double>(entry.fingerprint_rows);
  }
  const bool same_space = previous != nullptr && previous->head().SpaceKey() == head().SpaceKey() &&
                          previous->head().SettingsKey() == head().SettingsKey();
  if (same_space) {
    space_ = previous->space_;
  } else if (head().pinned_space) {
    space_ =
        std::make_shared<Space>(Record::Parse(store_->Get(head().pinned_space, head(), context)),
                                head().schema, *options_.kernel);
  } else if (const auto stored = store_->ReadCache(kSpaceCache, head().SpaceKey(), context)) {
    space_ = std::make_shared<Space>(*stored, head().schema, *options_.kernel);
  } else {
    space_ = std::make_shared<Space>(SpaceOf(
        options_, FingerprintHashes(), [&](std::size_t i) { return LoadFingerprint(i, context); },
        context));
    store_->WriteCache(kSpaceCache, head().SpaceKey(), space_->Save(), head(), false, context);
  }
  RequireStored(all_have_rows_ || space_->engine().polynomial(), "kernel");

  if (previous == nullptr) return;
  const std::scoped_lock lock(previous->mutex_);
  for (std::size_t i = 0; i < size(); ++i) {
    for (const BlobRef blob : {entry(i).model, entry(i).overall}) {
      if (const auto kept = previous->models_.find(blob.hash); kept != previous->models_.end())
        models_.insert(*kept);
    }
    const std::optional<std::size_t> same = previous->Find(entry(i).name);
    if (!same_space || !same ||
        previous->entry(*same).fingerprint.hash != entry(i).fingerprint.hash)
      continue;
    members_[i] = previous->members_[*same];
    if (members_[i]) kept_bytes_ += BytesOf(*members_[i]);
  }
}

std::string Snapshot::Signature() const {
  return fmt::format("{:x} {:x}", head().SpaceKey(), head().entry_sum);
}

std::optional<std::size_t> Snapshot::Find(const std::string& name) const {
  const auto found = std::ranges::lower_bound(listing_.entries, name, {}, &Entry::name);
  if (found == listing_.entries.end() || found->name != name) return std::nullopt;
  return found - listing_.entries.begin();
}

std::vector<std::uint64_t> Snapshot::FingerprintHashes() const {
  return Map(listing_.entries, [](const Entry& entry) { return entry.fingerprint.hash; });
}

Fingerprint Snapshot::LoadFingerprint(std::size_t i, const Context& context) const {
  Fingerprint fingerprint(Record::Parse(store_->Get(entry(i).fingerprint, head(), context)),
                          head().schema);
  RequireStored(fingerprint.cells.rows() == entry(i).fingerprint_rows, "fingerprint");
  return fingerprint;
}

bool Snapshot::Affords(std::size_t bytes) const {
  if (kept_bytes_ + bytes > kMostKeptBytes) return false;
  kept_bytes_ += bytes;
  return true;
}

MemberPtr Snapshot::member(std::size_t i, const Context& context) const {
  if (const std::scoped_lock lock(mutex_); members_[i]) return members_[i];
  auto member =
      std::make_shared<const Member>(LoadFingerprint(i, context), *space_, head(), context);
  const std::scoped_lock lock(mutex_);
  if (!members_[i] && Affords(BytesOf(*member))) members_[i] = member;
  return member;
}

bool Snapshot::Holds(std::span<const std::size_t> members) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::all_of(members, [&](std::size_t i) { return members_[i] != nullptr; });
}

Model Snapshot::model(BlobRef blob, const Context& context) const {
  if (const std::scoped_lock lock(mutex_); models_.contains(blob.hash))
    return models_.at(blob.hash);
  const std::string bytes = store_->Get(blob, head(), context);
  Model model = Model::Parse(bytes);
  const std::scoped_lock lock(mutex_);
  if (Affords(bytes.size())) models_.emplace(blob.hash, model);
  return model;
}

bool Snapshot::HasLandmarks() const {
  return space_->engine().bounded() && size() > LandmarkIndex::kLeastMembers;
}

bool Snapshot::HasMoments() const {
  constexpr double kMostCells = 1e8;
  if (!space_->engine().polynomial()) return false;
  const double terms = Moments::Terms(space_->engine(), space_->encoder().width());
  return terms <= Moments::kMostTerms &&
         (!all_have_rows_ || terms * static_cast<double>(size()) <= kMostCells);
}

template <typename Index>
const Index& Snapshot::Cached(std::optional<Index>& index, const Context& context) const {
  const auto lock = context.Lock(index_mutex_);
  if (index) return *index;
  index.emplace(*this, store_->ReadCache(kIndexCache, head().SpaceKey(), context), context);
  // Writing the whole index costs about as much as computing a fiftieth of it.
  if (50 * index->computed > size() && !store_->path().empty()) {
    store_->WriteCache(kIndexCache, head().SpaceKey(), index->Save(*this), head(), false, context);
  }
  return *index;
}

const LandmarkIndex& Snapshot::landmarks(const Context& context) const {
  return Cached(landmarks_, context);
}
const MomentIndex& Snapshot::moments(const Context& context) const {
  return Cached(moments_, context);
}

std::shared_ptr<const TransformIndex> Snapshot::transform(double error,
                                                          const Context& context) const {
  const auto lock = context.Lock(index_mutex_);
  if (!transform_ || transform_->error != error)
    transform_ = std::make_shared<TransformIndex>(*this, error, context);
  return transform_;
}

void Snapshot::StoreCaches(const Context& context) const {
  const std::uint64_t key = head().SpaceKey();
  if (!head().pinned_space)
    store_->WriteCache(kSpaceCache, key, space_->Save(), head(), true, context);
  if (HasLandmarks())
    store_->WriteCache(kIndexCache, key, landmarks(context).Save(*this), head(), true, context);
  if (HasMoments())
    store_->WriteCache(kIndexCache, key, moments(context).Save(*this), head(), true, context);
}

}  // namespace poolwise
