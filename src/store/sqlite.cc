#include "store/sqlite.h"

#include <sqlite3.h>

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "store/scrubbing_vfs.h"

namespace poolwise {
namespace {

void Require(int status) {
  if (status == SQLITE_READONLY_DBMOVED) throw DatabaseBusy();
  if (status == SQLITE_IOERR_DELETE) throw DatabaseReadOnly();
  constexpr unsigned kPrimaryCode = 0xFF;
  switch (static_cast<unsigned>(status) & kPrimaryCode) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_NOTADB:
      Fail<FileError>("the file is not a poolwise pool");
    case SQLITE_CORRUPT:
    case SQLITE_CONSTRAINT:
    case SQLITE_ERROR:
      Fail<FileError>("the file is damaged; restore it from a copy");
    case SQLITE_BUSY:
      throw DatabaseBusy();
    case SQLITE_READONLY:
      throw DatabaseReadOnly();
    case SQLITE_NOMEM:
      throw std::bad_alloc();
    default:
      Fail<FileError>("{}", sqlite3_errstr(status));
  }
}

}  // namespace

Database::Database(const std::string& path, bool create) {
  const std::string name = path.empty() ? ":memory:" : path;
  sqlite3* connection = nullptr;
  const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (create ? SQLITE_OPEN_CREATE : 0);
  const int status = sqlite3_open_v2(name.c_str(), &connection, flags, ScrubbingVfs());
  connection_.reset(connection, sqlite3_close);
  Require(status);
  sqlite3_extended_result_codes(connection, 1);
  // A file from elsewhere must not bring SQL of its own.
  for (const int feature : {SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_ENABLE_VIEW,
                            SQLITE_DBCONFIG_TRUSTED_SCHEMA}) {
    Require(sqlite3_db_config(connection, feature, 0, nullptr));
  }
  Require(sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  Run("PRAGMA cell_size_check = ON");
  Run("PRAGMA secure_delete = ON");
  Run("PRAGMA temp_store = MEMORY");  // Rows must not stray into a temporary folder.
}

Database::Rows Database::Query(const char* sql) {
  std::shared_ptr<sqlite3_stmt>& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* prepared = nullptr;
    Require(sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, nullptr));
    statement.reset(prepared, sqlite3_finalize);
  }
  return Rows(statement.get());
}

void Database::SetBusyTimeout(std::chrono::milliseconds timeout) {
  sqlite3_busy_timeout(connection_.get(), static_cast<int>(timeout.count()));
}

void Database::RollBackIfOpen() noexcept {
  if (sqlite3_get_autocommit(connection_.get()) == 0)
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::PrepareToWrite() {
  if (prepared_to_write_) return;
  static const std::string limit = fmt::format("PRAGMA max_page_count = {}", kMaxPages);
  Run(limit.c_str());
  // Deleting the journal is what commits a change, and only EXTRA syncs the folder after that.
  Run("PRAGMA synchronous = EXTRA");
  prepared_to_write_ = true;
}

std::string Database::Serialize() {
  sqlite3_int64 size = 0;
  const std::shared_ptr<unsigned char> bytes(sqlite3_serialize(connection_.get(), "main", &size, 0),
                                             sqlite3_free);
  if (!bytes && size != 0)
    Fail<FileError>("the pool is too large to copy in memory; copy its file");
  Rows page_size = Query("PRAGMA page_size");
  const std::size_t step = page_size.Next() ? page_size.Integer(0) : size;
  for (std::span rest(bytes.get(), size); rest.size() >= step && !rest.empty();
       rest = rest.subspan(step))
    ScrubPage(rest.first(step));
  return {bytes.get(), bytes.get() + size};
}

void Database::Deserialize(std::string_view bytes) {
  if (bytes.empty()) return;
  auto* copy = static_cast<unsigned char*>(sqlite3_malloc64(bytes.size()));
  if (copy == nullptr) throw std::bad_alloc();
  std::ranges::copy(bytes, copy);
  Require(sqlite3_deserialize(connection_.get(), "main", copy, std::ssize(bytes), std::ssize(bytes),
                              SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  sqlite3_int64 largest = std::numeric_limits<sqlite3_int64>::max();
  Require(sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_SIZE_LIMIT, &largest));
}

Database::Rows::~Rows() { sqlite3_reset(statement_); }

bool Database::Rows::Next() {
  const int status = sqlite3_step(statement_);
  Require(status);
  return status == SQLITE_ROW;
}

int Database::Rows::columns() const { return sqlite3_column_count(statement_); }

std::uint64_t Database::Rows::Integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

std::string_view Database::Rows::Text(int column) const {
  const auto* first = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return {first, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Rows::BindOne(int position, std::uint64_t value) {
  Require(sqlite3_bind_int64(statement_, position, static_cast<sqlite3_int64>(value)));
}

void Database::Rows::BindOne(int position, std::string_view text) {
  Require(sqlite3_bind_text64(statement_, position, text.data(), text.size(), SQLITE_TRANSIENT,
                              SQLITE_UTF8));
}

void Database::Rows::BindOne(int position, Bytes bytes) {
  Require(sqlite3_bind_blob64(statement_, position, bytes.view.data(), bytes.view.size(),
                              SQLITE_TRANSIENT));
}

}  // namespace poolwise
