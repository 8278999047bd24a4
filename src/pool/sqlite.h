// Just enough of SQLite, with its errors as FileError.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>

struct sqlite3;
struct sqlite3_stmt;

namespace poolwise {

class Database {
 public:
  struct Bytes {
    std::string_view view;
  };

  // A statement in use. Values are always bound, never pasted into SQL.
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
    std::uint64_t Integer(int column) const;
    // Text or a blob, valid until `Next`.
    std::string_view Text(int column) const;

   private:
    void BindOne(int position, std::uint64_t value);
    void BindOne(int position, std::string_view text);
    void BindOne(int position, Bytes bytes);

    sqlite3_stmt* statement_;
    int bound_ = 0;
  };

  // An empty path is in memory. A file that cannot be written is opened to read.
  Database(const std::string& path, bool create);

  // `sql` is a literal, which is prepared once.
  Rows Query(const char* sql);
  template <typename... Values>
  void Run(const char* sql, const Values&... values) {
    Query(sql).Bind(values...).Next();
  }
  // Whether to wait for other processes' locks.
  void SetPatient(bool patient);
  void RollBackIfOpen() noexcept;

  std::string Serialize() const;
  void Deserialize(std::string_view bytes);

 private:
  std::shared_ptr<sqlite3> connection_;
  std::map<const char*, std::shared_ptr<sqlite3_stmt>> statements_;
};

}  // namespace poolwise
