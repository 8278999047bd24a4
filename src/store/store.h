// Reads and writes the pool file. SQLite keeps no checksums, so all reads are checked against ours.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "poolwise/error.h"
#include "poolwise/file.h"
#include "store/fork_safe_mutex.h"
#include "store/metadata.h"
#include "store/sqlite.h"

namespace poolwise {

// A listing describes one state of a pool.
struct Listing {
  std::shared_ptr<const Metadata> metadata;  // It is null if nothing was ever added.
  std::vector<MemberRecord> members;         // They are in the order of their names.
};

// A store is safe to share between threads. Each call works on the file that the path names at that
// moment, and can be cancelled while it waits for another process.
class Store {
 public:
  // A transaction makes one change, and keeps the metadata's sums in step with the members.
  class Transaction {
   public:
    Transaction(Database& database, std::optional<Metadata> metadata)
        : metadata(std::move(metadata)), database_(database) {}

    std::optional<MemberRecord> Find(const std::string& name);
    std::vector<MemberRecord> Members();
    BlobRef Put(std::string_view bytes);
    std::string Get(BlobRef blob);
    void Erase(BlobRef blob);
    void Insert(const MemberRecord& record);
    // Deletes the member's record, but not its blobs.
    void Delete(const MemberRecord& record);
    // Drops every cache but the one of this kind, if any is named.
    void DropCaches(std::string_view spared = "");

    std::optional<Metadata> metadata;  // A new pool has none until the caller sets it.

   private:
    Database& database_;
  };

  // With an empty path, the pool is kept in memory.
  explicit Store(const std::string& path);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // The path is absolute, or empty for a pool in memory.
  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  bool Exists() const;
  // Throws FileError if a change would certainly fail, so that no training is wasted on it.
  void RequireWritable() const;
  // Returns who may read the file or, for a pool in memory, the files that its rows came from.
  Readers readers();

  // Returns the same pointer for as long as the pool is unchanged.
  std::shared_ptr<const Metadata> ReadMetadata(const Context& context);
  Listing List(const Context& context);
  // Lists only the member of this name, if there is one.
  Listing Find(const std::string& member, const Context& context);
  // Throws PoolChanged if the blob has gone since `seen` was the metadata.
  std::string Get(BlobRef blob, const Metadata& seen, const Context& context);
  // A file that this creates is closed to all but `readers`. `change` must not wait for anything.
  void Write(const std::function<void(Transaction&)>& change, const Context& context,
             const Readers& readers = {});

  // Reads cached data that was derived from the members. Returns nothing if it is absent, damaged
  // or stored under another key.
  std::optional<Record> ReadCache(std::string_view kind, std::uint64_t key, const Context& context);
  // Unless `required`, gives up at once if the pool is busy or cannot be written, and returns
  // false.
  bool WriteCache(std::string_view kind, std::uint64_t key, const Record& record,
                  const Metadata& seen, bool required, const Context& context);

  std::string Serialize(const Context& context);
  void Deserialize(std::string_view bytes);

 private:
  enum class Access : std::uint8_t { kRead, kWrite, kWriteIfIdle };
  // A stamp holds the process id, then the file's device, inode, size and time of change.
  using Stamp = std::array<std::uint64_t, 6>;

  // Runs `work` alone and in a transaction, and puts the pool's name before any file error. Does
  // nothing if there is no file to work on, unless the access is kWrite.
  void Within(Access access, const Context& context, const std::function<void()>& work);
  void Attempt(Access access, const std::function<void()>& work);
  std::optional<Stamp> CurrentStamp() const;
  void RefreshMetadata();

  std::string path_;
  std::string name_;
  ForkSafeMutex mutex_;
  std::optional<Database> database_;
  std::optional<Stamp> stamp_;  // It describes the file as the connection last saw it.
  bool recognized_ = false;     // The open file has our application id and a known version.
  std::string metadata_bytes_;
  std::shared_ptr<const Metadata> metadata_;
  bool cache_damaged_ = false;
  Readers source_readers_;  // Only a pool in memory needs to remember them.
};

}  // namespace poolwise
