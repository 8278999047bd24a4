// The pool file. Everything read from it is checked against a checksum, as SQLite keeps none.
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
#include "store/head.h"
#include "store/sqlite.h"

namespace poolwise {

// Another writer changed the pool under a call, which starts again.
class PoolChanged : public FileError {
 public:
  PoolChanged() : FileError("the pool changed while it was being read; try again") {}
};

// Safe to share between threads. Each call works on the file that the path names at that moment,
// and can be cancelled while it waits for another process.
class Store {
 public:
  // One change to the pool. It keeps the head's sums in step with the members.
  class Transaction {
   public:
    Transaction(Database& database, std::optional<Head> head)
        : head(std::move(head)), database_(database) {}

    std::optional<Entry> Find(const std::string& name);
    std::vector<Entry> Entries();
    BlobRef Put(std::string_view bytes);
    std::string Get(BlobRef blob);
    void Erase(BlobRef blob);
    void Insert(const Entry& entry);
    // The entry only, and not its blobs.
    void Delete(const Entry& entry);
    void DropCaches();

    std::optional<Head> head;  // nothing in a new pool, until it is set

   private:
    Database& database_;
  };

  struct Listing {
    std::shared_ptr<const Head> head;  // null if nothing was ever added
    std::vector<Entry> entries;        // by name
  };

  // An empty path is in memory.
  explicit Store(const std::string& path);
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store();

  // Absolute, or empty for a pool in memory.
  const std::string& path() const { return path_; }
  const std::string& name() const { return name_; }
  bool Exists() const;
  // Throws FileError if a change would certainly fail, so that no training is wasted on it.
  void RequireWritable() const;
  // Who may read the file, and the files that its rows came from.
  Readers readers();

  // The same pointer for as long as the pool is unchanged.
  std::shared_ptr<const Head> ReadHead(const Context& context);
  Listing List(const Context& context);
  bool Has(const std::string& member, const Context& context);
  // Throws PoolChanged if the blob has gone since `seen` was the head.
  std::string Get(BlobRef blob, const Head& seen, const Context& context);
  // A file that this creates is closed to all but `readers`. `change` must not wait for anything.
  void Write(const std::function<void(Transaction&)>& change, const Context& context,
             const Readers& readers = {});

  // What derives from the members. Nothing if it is absent, damaged or under another key.
  std::optional<Record> ReadCache(std::string_view kind, std::uint64_t key, const Context& context);
  // Unless `required`, gives up at once if the pool is busy or cannot be written.
  void WriteCache(std::string_view kind, std::uint64_t key, const Record& record, const Head& seen,
                  bool required, const Context& context);

  std::string Serialize(const Context& context);
  void Deserialize(std::string_view bytes);

 private:
  enum class Access : std::uint8_t { kRead, kWrite, kWriteIfIdle };
  // The process, then the file's device, inode, size and time of change.
  using Stamp = std::array<std::uint64_t, 6>;

  // Runs `work` alone and in a transaction, and puts the pool's name before any file error. Does
  // nothing if there is no file to work on, unless the access is kWrite.
  void Within(Access access, const Context& context, const std::function<void()>& work);
  void Attempt(Access access, const std::function<void()>& work);
  std::optional<Stamp> CurrentStamp() const;
  void RefreshHead();

  std::string path_;
  std::string name_;
  ForkSafeMutex mutex_;
  std::optional<Database> database_;
  std::optional<Stamp> stamp_;  // The file as the connection last saw it.
  bool recognized_ = false;     // The open file has our application id and a known version.
  std::string head_bytes_;
  std::shared_ptr<const Head> head_;
  bool cache_damaged_ = false;
  Readers source_readers_;  // Only a pool in memory needs to remember them.
};

}  // namespace poolwise
