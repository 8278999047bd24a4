// `Catalog` is the class behind `Pool`. It holds the members, and makes every change to them.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "pool/sample.h"
#include "pool/snapshot.h"

namespace poolwise {

// A member that is ready to be written.
struct NewMember {
  void SetModel(const Model& given);
  void AddClasses(const std::vector<std::string>& classes);

  // The caller sets `name`, `uri`, `kind` and `learned`. The rest is filled in later.
  MemberInfo info;
  Fingerprint fingerprint;
  std::string model;
  std::shared_ptr<const std::string> overall;
  std::optional<Sample> sample;
  // If it extends the sample of the member that it replaces, this is that sample's hash.
  std::optional<std::uint64_t> extends;
};

// Describes what a pool must be like for some new members to belong in it.
struct PoolSpec {
  Schema schema;
  PoolOptions options;
  LabelType label_type = LabelType::kText;
  // This is the stored form of the space to pin the pool to, if the members need one.
  std::string space;
  Readers readers;        // These may read the files that the rows came from.
  PoolSettings settings;  // Those that are set replace the pool's.
};

// Members that have been read out of one pool, to be inserted into another.
struct MemberCopies {
  std::vector<NewMember> members;
  PoolSpec spec;
};

// It is safe to share between threads. Each change is one transaction.
class Catalog {
 public:
  // With an empty path, the pool is kept in memory. `given` overrides the stored options that are
  // not fixed.
  Catalog(const std::string& path, PoolOptions given);
  // Makes a pool in memory from the bytes of a pool file.
  static std::shared_ptr<Catalog> Parse(std::string_view bytes, const PoolOptions& given);
  std::string Serialize(const Context& context) const;

  const PoolOptions& given() const { return given_; }
  const std::string& name() const;
  bool in_memory() const;
  bool Exists() const;
  void RequireWritable() const;
  // Throws unless the pool has a file and at least one member.
  void RequireMembers(const Context& context) const;

  // Returns `Info` without the list of members, at a cost that does not grow with them. It returns
  // nothing until the first add.
  std::optional<PoolInfo> Summary(const Context& context) const;
  PoolInfo Info(const Context& context) const;
  std::size_t CountMembers(const Context& context) const;
  bool Has(const std::string& member, const Context& context) const;
  bool HasSamples(const Context& context) const;
  // Hashes the members that the user added, and leaves out those that a stream learned.
  std::uint64_t HashOfUsersMembers(const Context& context) const;
  // Returns a snapshot of the pool as it is now. Throws if it has no members.
  SnapshotPtr Current(const Context& context);
  Model Export(const std::string& member, const Context& context) const;
  struct StoredSample {
    Sample sample;
    std::uint64_t hash;
    std::size_t training_rows;
  };
  // Reads a member's sample, if it has one, as rows of `schema`. That may extend the pool's.
  std::optional<StoredSample> FindSample(const std::string& member, const Schema& schema,
                                         const Context& context) const;
  MemberCopies Copy(const std::function<bool(const std::string& member)>& wanted,
                    const Context& context) const;

  // These two make the members first, and lock the pool only to insert them. Neither fits it.
  void Add(const std::string& member, const Dataset& given, const AddOptions& options,
           const Context& context);
  std::vector<std::string> AddByDomain(const Dataset& given, const AddOptions& options,
                                       const Context& context);
  // Adds all of `members` or none.
  void Insert(std::span<const NewMember> members, const PoolSpec& spec, bool replace,
              const Context& context);
  void Merge(const Catalog& other, bool replace, const Context& context);
  void Remove(const std::vector<std::string>& members, const Context& context);
  // Does nothing if the user has removed the member, or has put one of their own in its place.
  void RemoveIfLearned(const std::string& member, const Context& context);
  // Removes every member, since none could read the new columns. Throws DataError, and changes
  // nothing, unless a stream learned them all.
  void ReplaceSchema(const Schema& schema, const Context& context);
  void Pin(bool pinned, const Context& context);
  void Configure(const PoolSettings& settings, const Context& context);

 private:
  [[noreturn]] void FailOnName(const std::string& member) const;

  std::shared_ptr<Store> store_;
  PoolOptions given_;
  std::timed_mutex snapshot_mutex_;
  SnapshotPtr snapshot_;
};

// Throws DataError if a pool that has a task is given a member of the other.
void RequireTask(std::optional<Task> pool, Task added);
[[noreturn]] void FailOnTakenName(const std::string& pool, const std::string& member);

// Gives internal code the catalog behind a public `Pool`.
const std::shared_ptr<Catalog>& CatalogOf(const Pool& pool);

// Runs `attempt` again for as long as other writers take away what it was reading.
template <typename Attempt>
auto UntilUnchanged(Attempt attempt) {
  constexpr int kMaxAttempts = 100;
  for (int count = 1;; ++count) {
    try {
      return attempt();
    } catch (const PoolChanged&) {
      if (count == kMaxAttempts) throw;
    }
  }
}

}  // namespace poolwise
