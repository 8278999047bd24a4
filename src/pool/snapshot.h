#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "pool/member.h"
#include "pool/sample.h"

namespace poolwise {

class Store;
struct Listing;
struct PoolFit;

// A snapshot is one state of a pool that has members, which are numbered in the order of their
// names. Their fingerprints and models are read on first use and kept. It is safe to share between
// threads, and any method that reads the file may throw PoolChanged.
class Snapshot {
 public:
  // The pool's fit is kept as a cache of this kind. The number changes with its layout or meaning.
  static constexpr std::string_view kFitCache = "fit 2";

  // Reuses whatever is still valid in `previous`, which may be null.
  Snapshot(std::shared_ptr<Store> store, Listing listing, const PoolOptions& given,
           const Snapshot* previous, const Context& context);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  const Schema& schema() const;
  LabelType label_type() const;
  bool regresses() const { return label_type() == LabelType::kContinuous; }
  bool pinned() const;
  const PoolSettings& settings() const;
  const PoolOptions& options() const { return options_; }
  const std::vector<std::string>& classes() const { return classes_; }
  const Space& space() const { return *space_; }
  // The signature is the same for copies of this state, and differs for any other state.
  std::string Signature() const;

  std::size_t size() const { return infos_.size(); }
  const MemberInfo& info(std::size_t i) const { return infos_[i]; }
  // Lists a few members, or all of a small pool, by which to judge what is usual in it.
  Indices Spread() const;
  std::optional<std::size_t> Find(const std::string& name) const;
  std::uint64_t fingerprint_hash(std::size_t i) const;
  std::vector<std::uint64_t> FingerprintHashes() const;
  // Members that share an overall model have the same id. It is zero for a member that has none.
  std::uint64_t overall_id(std::size_t i) const;
  // Returns whether every fingerprint holds rows, and none holds moments.
  bool all_have_rows() const { return all_have_rows_; }
  double stored_rows() const { return stored_rows_; }

  Fingerprint LoadFingerprint(std::size_t i, const Context& context) const;
  // Lists the members that have samples. A copy that was made without them lists none.
  Indices Sampled() const;
  // Counts the members that have samples, or had them in the pool that this is a copy of.
  std::size_t sampled_members() const;
  Sample LoadSample(std::size_t i, const Context& context) const;
  MemberPtr member(std::size_t i, const Context& context) const;
  // Returns whether all of `members` will stay in memory for as long as the snapshot lives.
  bool Holds(std::span<const std::size_t> members) const;
  // Reads the bytes of a member's model, which need not be one of poolwise's own.
  std::string LoadModelBytes(std::size_t i, const Context& context) const;
  // Returns a member's own model or, with `overall`, the one that it shares for want of a sample.
  Model model(std::size_t i, bool overall, const Context& context) const;

  // The pool's file can keep what was derived from this state, under a name.
  std::optional<Record> ReadCache(std::string_view name, const Context& context) const;
  // Unless it is `required`, this gives up at once if the pool is busy or cannot be written.
  void WriteCache(std::string_view name, const std::function<Record()>& make, bool required,
                  const Context& context) const;
  void CacheSpace(const Context& context) const;
  // The fit lasts for as long as the members that have samples, and the settings, stay the same.
  std::optional<Record> ReadFit(const Context& context) const;
  // Returns whether it was stored. Unless it is `required`, this gives up as `WriteCache` does.
  bool WriteFit(const Record& fit, bool required, const Context& context) const;
  // Returns the bytes of a pool in this state that holds no samples, and holds `fit` if it is
  // given.
  std::string SerializeWithoutSamples(const std::optional<Record>& fit,
                                      const Context& context) const;

  // A later layer keeps the fit here once it has it. Snapshots that have the same fit share this.
  struct FitSlot {
    std::timed_mutex mutex;
    std::shared_ptr<const PoolFit> fit;
  };
  FitSlot& fit_slot() const { return *fit_slot_; }

  // Returns this snapshot's one `T`, which is made from it on first use. Later layers keep their
  // indexes here, without this layer knowing their types.
  template <typename T>
  const T& Derived() const {
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<const void>& kept = derived_[typeid(T)];
    if (!kept) kept = std::make_shared<const T>(*this);
    return *static_cast<const T*>(kept.get());
  }

 private:
  friend class Catalog;

  std::shared_ptr<const Space> LoadSpace(const Context& context) const;
  void TakeOver(const Snapshot& previous);
  bool Affords(std::size_t bytes) const;

  std::shared_ptr<Store> store_;
  std::unique_ptr<const Listing> listing_;
  std::vector<MemberInfo> infos_;
  PoolOptions options_;
  std::vector<std::string> classes_;
  bool all_have_rows_ = true;
  double stored_rows_ = 0;
  std::shared_ptr<const Space> space_;
  std::shared_ptr<FitSlot> fit_slot_ = std::make_shared<FitSlot>();

  mutable std::mutex mutex_;  // It guards all that follows.
  mutable std::vector<MemberPtr> members_;
  // The key is the model's hash, because a file that has been replaced reuses the ids.
  mutable std::map<std::uint64_t, Model> models_;
  mutable std::size_t kept_bytes_ = 0;
  mutable std::map<std::type_index, std::shared_ptr<const void>> derived_;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace poolwise
