#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "pool/indexes.h"
#include "store/store.h"

namespace poolwise {

// One state of a pool that has members. What is derived from them is made on first use and kept.
// Safe to share between threads; any method that reads the file may throw PoolChanged.
class Snapshot {
 public:
  // Takes over from `previous`, which may be null, whatever still holds.
  Snapshot(std::shared_ptr<Store> store, Store::Listing listing, const PoolOptions& given,
           const Snapshot* previous, const Context& context);

  const Head& head() const { return *listing_.head; }
  const PoolOptions& options() const { return options_; }
  const std::vector<std::string>& classes() const { return classes_; }
  std::size_t size() const { return listing_.entries.size(); }
  const Entry& entry(std::size_t i) const { return listing_.entries[i]; }
  // The same for copies of this state, and for no other.
  std::string Signature() const;
  std::optional<std::size_t> Find(const std::string& name) const;
  std::vector<std::uint64_t> FingerprintHashes() const;
  bool all_have_rows() const { return all_have_rows_; }
  double stored_rows() const { return stored_rows_; }
  const Space& space() const { return *space_; }

  Fingerprint LoadFingerprint(std::size_t i, const Context& context) const;
  MemberPtr member(std::size_t i, const Context& context) const;
  Model model(BlobRef blob, const Context& context) const;
  // Whether all of `members` are in memory for as long as the snapshot lives.
  bool Holds(std::span<const std::size_t> members) const;

  // Whether the kernel and the pool's size allow each index.
  bool HasLandmarks() const;
  bool HasMoments() const;
  const LandmarkIndex& landmarks(const Context& context) const;
  const MomentIndex& moments(const Context& context) const;
  std::shared_ptr<const TransformIndex> transform(double error, const Context& context) const;
  // Writes the space and the index to the file, waiting for other writers if it must.
  void StoreCaches(const Context& context) const;

 private:
  template <typename Index>
  const Index& Cached(std::optional<Index>& index, const Context& context) const;
  bool Affords(std::size_t bytes) const;

  std::shared_ptr<Store> store_;
  Store::Listing listing_;
  PoolOptions options_;
  std::vector<std::string> classes_;
  bool all_have_rows_ = true;
  double stored_rows_ = 0;
  std::shared_ptr<const Space> space_;

  mutable std::mutex mutex_;  // for the next three
  mutable std::vector<MemberPtr> members_;
  mutable std::map<std::uint64_t, Model>
      models_;  // By hash, since a replaced file uses the ids again.
  mutable std::size_t kept_bytes_ = 0;

  mutable std::timed_mutex index_mutex_;
  mutable std::optional<LandmarkIndex> landmarks_;
  mutable std::optional<MomentIndex> moments_;
  mutable std::shared_ptr<const TransformIndex> transform_;
};

using SnapshotPtr = std::shared_ptr<const Snapshot>;

}  // namespace poolwise
