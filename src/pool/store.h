// The pool file. Everything read from it is checked against a checksum, as SQLite keeps none.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "pool/head.h"
#include "pool/sqlite.h"
#include "poolwise/error.h"

namespace poolwise {

// Another writer changed the pool under a call, which starts again.
class PoolChanged : public FileError {
 public:
  PoolChanged() : FileError("the pool changed while it was being read; try again") {}
};

// Safe to share between threads.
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
  explicit Store(std::string path) : path_(std::move(path)) {}

  const std::string& path() const { return path_; }
  std::string name() const { return path_.empty() ? "the pool" : path_; }
  bool Exists() const;

  // The same pointer for as long as the pool is unchanged.
  std::shared_ptr<const Head> ReadHead();
  Listing List();
  bool Has(const std::string& member);
  // Throws PoolChanged if the blob has gone since `seen` was the head.
  std::string Get(BlobRef blob, const Head& seen);
  void Write(const std::function<void(Transaction&)>& change);

  // What derives from the members. Nothing if it is absent, damaged or under another key.
  std::optional<Record> ReadCache(std::string_view kind, std::uint64_t key);
  // Unless `required`, gives up at once if the pool is busy or cannot be written.
  void WriteCache(std::string_view kind, std::uint64_t key, const Record& record, const Head& seen,
                  bool required);

  std::string Serialize();
  void Deserialize(std::string_view bytes);

 private:
  // Runs `work` alone and in a transaction, and puts the pool's name before any file error. Does
  // nothing if there is no file to read.
  void Within(bool write, const std::function<void()>& work, bool patient = true);
  void RefreshHead();

  std::string path_;
  std::mutex mutex_;
  std::optional<Database> database_;
  std::string head_bytes_;
  std::shared_ptr<const Head> head_;
  bool cache_damaged_ = false;
};

}  // namespace poolwise
