#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "pool/catalog.h"
#include "stream/tracker.h"

namespace poolwise {

// A stream's own copy of its pool, which has the fit but no samples. What the stream learns goes to
// the user's pool as well.
class WorkingPool {
 public:
  WorkingPool(const Pool& pool, const StreamOptions& options, const Context& context);
  WorkingPool(const Pool& pool, const StreamOptions& options, const Record& record);
  Record Save() const;

  // It is null while there are no members.
  const SnapshotPtr& Current(const Context& context);
  // Returns the columns and the classes, or nothing before the first member is added.
  std::optional<PoolInfo> Summary() const;
  // Returns whether the user's pool no longer exists, or differs from the copy in any member other
  // than those that a stream learned.
  bool UsersHasChanged(const Context& context) const;

  // Checks that a learning stream can write the user's pool, and gives notice that it will.
  void Announce(const Context& context) const;
  // While this is on, another WorkingPool shares the copy, and must not see it change.
  void CopyOnWrite(bool shared) { shared_ = shared; }
  // A pool file that the stream creates is no more open than the files that its rows come from.
  void LimitReaders(const Readers& readers) { readers_ = readers_ & readers; }
  // Applies the copy's additions and removals to the user's pool.
  void Publish(const Context& context);

  void MarkUsed(const std::string& name, std::size_t row) { last_used_[name] = row; }
  // Returns the new member's name.
  std::string Add(const Dataset& rows, const Model& model, Tracker& tracker,
                  const Context& context);
  // Removes the learned members, which cannot read the new columns. Throws DataError if the user
  // has added others.
  void Reshape(const Schema& schema, Tracker& tracker, const Context& context);

 private:
  Catalog& CopyToChange(const Context& context);
  void RemoveLongestUnused(Tracker& tracker, const Context& context);

  std::shared_ptr<Catalog> users_;
  std::shared_ptr<Catalog> copy_;
  bool learns_;
  bool shared_ = false;
  Readers readers_;
  std::size_t max_models_;
  std::uint64_t seed_;
  SnapshotPtr snapshot_;
  std::map<std::string, std::size_t> last_used_;
  std::set<std::string> unpublished_;  // These members were added or removed since `Publish`.
};

}  // namespace poolwise
