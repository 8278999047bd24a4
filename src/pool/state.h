#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "pool/snapshot.h"

namespace poolwise {

// A member that is ready to be written.
struct NewMember {
  void SetModel(const Model& given);
  void AddClasses(const std::vector<std::string>& classes);

  Entry entry;  // its blobs are filled in on writing
  Fingerprint fingerprint;
  std::string model;
  std::shared_ptr<const std::string> overall;
};

// What members bring with them about the pool that they belong in.
struct Origin {
  Schema schema;
  PoolOptions options;
  LabelType label_type = LabelType::kText;
  // The space of their moments, if they hold any. The pool is pinned to it.
  std::string space;
  Readers readers;  // Those who may read the files that the rows came from.
};

struct Pool::State {
  State(const std::string& path, PoolOptions given);

  // The pool as it is now. Throws if it has no members.
  SnapshotPtr Current(const Context& context);
  // Adds all of `members` or none.
  void Insert(std::span<const NewMember> members, const Origin& origin, bool replace,
              const Context& context);

  std::shared_ptr<Store> store;
  PoolOptions given;

 private:
  std::timed_mutex mutex_;
  SnapshotPtr snapshot_;
};

// Runs `attempt` again for as long as other writers take away what it was reading.
template <typename Attempt>
auto UntilUnchanged(Attempt attempt) {
  constexpr int kMostAttempts = 100;
  for (int count = 1;; ++count) {
    try {
      return attempt();
    } catch (const PoolChanged&) {
      if (count == kMostAttempts) throw;
    }
  }
}

// Throws DataError unless the pool has the file and the head that a change to it needs.
std::shared_ptr<const Head> RequireHead(Store& store, const Context& context);

}  // namespace poolwise
