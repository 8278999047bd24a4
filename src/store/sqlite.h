// Wraps the little of SQLite that a pool needs, and throws its errors as FileError.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "poolwise/error.h"

struct sqlite3;
struct sqlite3_stmt;

namespace poolwise {

// Another connection holds a lock that this one needs, or the file has just been replaced.
class DatabaseBusy : public FileError {
 public:
  DatabaseBusy() : FileError("another process has kept the pool locked; try again") {}
};

// The file, its journal or its folder may not be written.
class DatabaseReadOnly : public FileError {
 public:
  DatabaseReadOnly() : FileError("this user may not write the pool, or the folder that holds it") {}
};

class Database {
 public:
  struct Bytes {
    std::string_view view;
  };

  // Holds a statement that is in use. Values are always bound, and never pasted into SQL.
  class Rows {
   public:
    explicit Rows(sqlite3_stmt* statement) : statement_(statement) {}
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    ~Rows();

    template <typename... Values>
    Rows& Bind(const Values&... values) {
      (BindOne(++bound_, values), ...);
      return *this;
    }
    bool Next();
    int columns() const;
    std::uint64_t Integer(int column) const;
    // Returns text or a blob, which stays valid until `Next`.
    std::string_view Text(int column) const;

   private:
    void BindOne(int position, std::uint64_t value);
    void BindOne(int position, std::string_view text);
    void BindOne(int position, Bytes bytes);

    sqlite3_stmt* statement_;
    int bound_ = 0;
  };

  // The path is absolute, so that it cannot be taken for a URI, or empty for a database in memory.
  // A file that cannot be written is opened to read.
  Database(const std::string& path, bool create);

  // `sql` is a literal, which is prepared once.
  Rows Query(const char* sql);
  template <typename... Values>
  void Run(const char* sql, const Values&... values) {
    Query(sql).Bind(values...).Next();
  }
  // Sets how long a statement waits for a lock before it throws DatabaseBusy.
  void SetBusyTimeout(std::chrono::milliseconds timeout);
  // Call this before a transaction that writes.
  void PrepareToWrite();
  void RollBackIfOpen() noexcept;

  std::string Serialize();
  void Deserialize(std::string_view bytes);

 private:
  std::shared_ptr<sqlite3> connection_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
  bool prepared_to_write_ = false;
};

}  // namespace poolwise
