#include "store/store.h"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "base/descriptor.h"
#include "base/envelope.h"
#include "base/fail.h"
#include "base/sequence.h"

namespace poolwise {
namespace {

constexpr FileKind kPoolFile{"\x89PWPOOL\n", 2, "pool"};
constexpr std::uint64_t kApplicationId = 0x50574953;  // "PWIS"
constexpr std::size_t kPartBytes = std::size_t{4} << 20U;

// A wait for a lock is cut into short attempts. Between them the call can be cancelled, and the
// process's other threads get their turn.
constexpr std::chrono::milliseconds kAttemptTime{20};
constexpr std::chrono::milliseconds kPauseTime{2};
constexpr std::chrono::minutes kLongestWait{2};

// The table of members has this many columns in format 1.
constexpr int kFirstMemberColumns = 12;

// Makes the tables of format 1. `Migrate` brings them up to date.
void CreateTables(Database& database) {
  database.Run("PRAGMA application_id = 0x50574953");
  database.Run("CREATE TABLE head (bytes BLOB NOT NULL)");
  database.Run(
      "CREATE TABLE members (name TEXT PRIMARY KEY, uri TEXT, fingerprint INT, fingerprint_hash "
      "INT, "
      "model INT, model_hash INT, overall INT, overall_hash INT, rows INT, fingerprint_rows INT, "
      "model_rows INT, flags INT) WITHOUT ROWID");
  database.Run("CREATE TABLE blobs (id INT, part INT, bytes BLOB, PRIMARY KEY (id, part))");
  database.Run(
      "CREATE TABLE caches (kind TEXT, part INT, key INT, hash INT, size INT, bytes BLOB, PRIMARY "
      "KEY (kind, part))");
}

std::uint64_t Scalar(Database& database, const char* sql) {
  Database::Rows rows = database.Query(sql);
  return rows.Next() ? rows.Integer(0) : 0;
}

// Runs at the start of every change, and in its transaction.
void Migrate(Database& database) {
  if (Scalar(database, "SELECT count(*) FROM pragma_table_info('members')") > kFirstMemberColumns)
    return;
  database.Run("ALTER TABLE members ADD COLUMN sample INT");
  database.Run("ALTER TABLE members ADD COLUMN sample_hash INT");
  database.Run("ALTER TABLE members ADD COLUMN sample_rows INT");
  database.Run("PRAGMA user_version = 2");
}

MemberRecord ReadMember(const Database::Rows& row) {
  const auto newer = [&](int column) { return column < row.columns() ? row.Integer(column) : 0; };
  return {std::string(row.Text(0)),
          std::string(row.Text(1)),
          {row.Integer(2), row.Integer(3)},
          {row.Integer(4), row.Integer(5)},
          {row.Integer(6), row.Integer(7)},
          row.Integer(8),
          row.Integer(9),
          row.Integer(10),
          MemberRecord::KindOf(row.Integer(11)),
          (row.Integer(11) & MemberRecord::kLearnedFlag) != 0,
          {newer(12), newer(13)},
          newer(14)};
}

std::vector<MemberRecord> ReadMembers(Database& database, const Metadata& metadata) {
  std::vector<MemberRecord> members;
  std::uint64_t sum = 0;
  for (Database::Rows rows = database.Query("SELECT * FROM members ORDER BY name"); rows.Next();) {
    sum += members.emplace_back(ReadMember(rows)).Checksum();
    RequireStored(members.size() <= metadata.members, "member list");
  }
  RequireStored(sum == metadata.member_sum && members.size() == metadata.members &&
                    std::ranges::is_sorted(members, {}, &MemberRecord::name),
                "member list");
  return members;
}

std::string ReadParts(Database& database, BlobRef blob) {
  std::string bytes;
  Database::Rows rows = database.Query("SELECT bytes FROM blobs WHERE id = ? ORDER BY part");
  for (rows.Bind(blob.id); rows.Next();) bytes += rows.Text(0);
  return bytes;
}

}  // namespace

std::optional<MemberRecord> Store::Transaction::Find(const std::string& name) {
  Database::Rows rows = database_.Query("SELECT * FROM members WHERE name = ?");
  return rows.Bind(name).Next() ? std::optional(ReadMember(rows)) : std::nullopt;
}

std::vector<MemberRecord> Store::Transaction::Members() {
  return ReadMembers(database_, *metadata);
}

BlobRef Store::Transaction::Put(std::string_view bytes) {
  const BlobRef blob{metadata->next_blob++, Hash(bytes)};
  for (std::size_t part = 0; part * kPartBytes < bytes.size(); ++part) {
    database_.Run("INSERT INTO blobs VALUES (?, ?, ?)", blob.id, part,
                  Database::Bytes{bytes.substr(part * kPartBytes, kPartBytes)});
  }
  return blob;
}

std::string Store::Transaction::Get(BlobRef blob) {
  std::string bytes = ReadParts(database_, blob);
  RequireStored(Hash(bytes) == blob.hash, "checksum");
  return bytes;
}

void Store::Transaction::Erase(BlobRef blob) {
  database_.Run("DELETE FROM blobs WHERE id = ?", blob.id);
}

void Store::Transaction::Insert(const MemberRecord& record) {
  database_.Run("INSERT INTO members VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                record.name, record.uri, record.fingerprint.id, record.fingerprint.hash,
                record.model.id, record.model.hash, record.overall.id, record.overall.hash,
                record.rows, record.fingerprint_rows, record.model_rows, record.Flags(),
                record.sample.id, record.sample.hash, record.sample_rows);
  ++metadata->members;
  metadata->member_sum += record.Checksum();
  metadata->fingerprint_sum += record.fingerprint.hash;
  metadata->sampled_members += record.sample_rows > 0 ? 1 : 0;
  metadata->fit_sum += record.FitHash();
}

void Store::Transaction::Delete(const MemberRecord& record) {
  database_.Run("DELETE FROM members WHERE name = ?", record.name);
  --metadata->members;
  metadata->member_sum -= record.Checksum();
  metadata->fingerprint_sum -= record.fingerprint.hash;
  metadata->sampled_members -= record.sample_rows > 0 ? 1 : 0;
  metadata->fit_sum -= record.FitHash();
}

void Store::Transaction::DropCaches(std::string_view spared) {
  database_.Run("DELETE FROM caches WHERE kind IS NOT ?", spared);
}

Store::Store(const std::string& path)
    : path_(path.empty() ? "" : std::filesystem::absolute(path)),
      name_(path.empty() ? "the pool" : path) {}

Store::~Store() {
  const std::scoped_lock lock(mutex_);
  database_.reset();
}

bool Store::Exists() const { return path_.empty() || CurrentStamp(); }

void Store::RequireWritable() const {
  if (path_.empty()) return;
  const auto require = [&](const std::filesystem::path& path) {
    if (faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0)
      Fail<FileError>("cannot write {}: {}", name_, SystemError());
  };
  std::error_code ignored;
  if (Exists()) require(path_);
  require(std::filesystem::weakly_canonical(path_, ignored).parent_path());  // For the journal.
}

Readers Store::readers() {
  const std::scoped_lock lock(mutex_);
  return path_.empty() ? source_readers_ : Readers::Of(path_);
}

std::optional<Store::Stamp> Store::CurrentStamp() const {
  struct stat file{};
  if (stat(path_.c_str(), &file) != 0) return std::nullopt;
  const auto wide = [](auto value) { return static_cast<std::uint64_t>(value); };
  return Stamp{wide(getpid()),     wide(file.st_dev),         wide(file.st_ino),
               wide(file.st_size), wide(file.st_ctim.tv_sec), wide(file.st_ctim.tv_nsec)};
}

void Store::Attempt(Access access, const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  // A connection must not cross a fork, and it would go on reading a file that was moved away or
  // the cached pages of one that was copied over.
  if (const auto stamp = CurrentStamp(); !path_.empty() && (!stamp || stamp != stamp_)) {
    database_.reset();
    recognized_ = cache_damaged_ = false;
    stamp_ = stamp;
    if (!stamp && access != Access::kWrite) return;
  }
  if (!database_) database_.emplace(path_, access == Access::kWrite || path_.empty());
  const std::shared_ptr<void> guard(nullptr, [this](void*) { database_->RollBackIfOpen(); });
  database_->SetBusyTimeout(access == Access::kWriteIfIdle ? decltype(kAttemptTime)::zero()
                                                           : kAttemptTime);
  if (access != Access::kRead) database_->PrepareToWrite();
  // A writer takes its lock at the start, so that it never has to wait with its work half done.
  database_->Run(access == Access::kRead ? "BEGIN" : "BEGIN EXCLUSIVE");
  work();
  database_->Run("COMMIT");
  if (access == Access::kRead || !stamp_) return;
  constexpr std::size_t kIdentityFields = 3;
  const auto stamp = CurrentStamp();
  if (stamp && std::equal(stamp_->begin(), stamp_->begin() + kIdentityFields, stamp->begin()))
    stamp_ = stamp;
}

void Store::Within(Access access, const Context& context, const std::function<void()>& work) try {
  for (const Clock::time_point deadline = Clock::now() + kLongestWait;;) {
    try {
      Attempt(access, work);
      return;
    } catch (const DatabaseBusy&) {
      if (access == Access::kWriteIfIdle || Clock::now() > deadline) throw;
    }
    context.Check();
    std::this_thread::sleep_for(kPauseTime);
  }
} catch (const PoolChanged&) {
  throw;
} catch (const FileError& error) {
  std::error_code ignored;
  const std::string journal = std::filesystem::weakly_canonical(path_, ignored) += "-journal";
  const auto writable = [](const std::string& path) {
    return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0;
  };
  const bool denied =
      dynamic_cast<const DatabaseReadOnly*>(&error) != nullptr || !writable(journal);
  if (denied && std::filesystem::exists(journal, ignored)) {
    Fail<FileError>(
        "{0}: a change was cut short, and this user may not undo it. Have a user who may write the "
        "pool and its folder run `poolwise pool list {0}` once. Do not delete {1}.",
        name_, journal);
  }
  Fail<FileError>("{}: {}", name_, error.message());
}

void Store::RefreshMetadata() {
  if (!recognized_) {
    // An empty database is a pool whose first add has not finished, or never did.
    if (Scalar(*database_, "PRAGMA application_id") != kApplicationId) {
      metadata_.reset();
      if (Scalar(*database_, "SELECT count(*) FROM sqlite_schema") == 0) return;
      Fail<FileError>("the file is not a poolwise pool");
    }
    RequireVersion(kPoolFile, Scalar(*database_, "PRAGMA user_version"));
    recognized_ = true;
  }
  Database::Rows rows = database_->Query("SELECT bytes FROM head");
  RequireStored(rows.Next(), "head");
  if (metadata_ && rows.Text(0) == metadata_bytes_) return;
  std::string bytes(rows.Text(0));
  metadata_ = std::make_shared<Metadata>(Unseal(kPoolFile, bytes));
  metadata_bytes_ = std::move(bytes);
}

std::shared_ptr<const Metadata> Store::ReadMetadata(const Context& context) {
  std::shared_ptr<const Metadata> metadata;
  Within(Access::kRead, context, [&] {
    RefreshMetadata();
    metadata = metadata_;
  });
  return metadata;
}

Listing Store::List(const Context& context) {
  Listing listing;
  Within(Access::kRead, context, [&] {
    RefreshMetadata();
    if (metadata_) listing = {metadata_, ReadMembers(*database_, *metadata_)};
  });
  return listing;
}

Listing Store::Find(const std::string& member, const Context& context) {
  Listing listing;
  Within(Access::kRead, context, [&] {
    RefreshMetadata();
    if (!metadata_) return;
    listing = {metadata_};
    if (const auto record = Transaction(*database_, std::nullopt).Find(member))
      listing.members = {*record};
  });
  return listing;
}

std::string Store::Get(BlobRef blob, const Metadata& seen, const Context& context) {
  std::optional<std::string> found;
  Within(Access::kRead, context, [&] {
    if (!recognized_) RefreshMetadata();
    if (!metadata_) return;
    if (std::string bytes = ReadParts(*database_, blob); Hash(bytes) == blob.hash) {
      found = std::move(bytes);
      return;
    }
    RefreshMetadata();
    RequireStored(metadata_.get() != &seen, "checksum");
  });
  if (!found) throw PoolChanged();
  return std::move(*found);
}

void Store::Write(const std::function<void(Transaction&)>& change, const Context& context,
                  const Readers& readers) {
  Within(Access::kWrite, context, [&] {
    RefreshMetadata();
    if (!metadata_) {
      if (struct stat file{}; !readers.everyone && stat(path_.c_str(), &file) == 0)
        chmod(path_.c_str(), readers.Limit(file.st_mode, file.st_gid));
      CreateTables(*database_);
    }
    Migrate(*database_);
    source_readers_ = source_readers_ & readers;
    Transaction transaction(*database_, metadata_ ? std::optional(*metadata_) : std::nullopt);
    change(transaction);
    database_->Run("DELETE FROM head");
    database_->Run("INSERT INTO head VALUES (?)",
                   Database::Bytes{Seal(kPoolFile, transaction.metadata.value().Save())});
  });
}

std::optional<Record> Store::ReadCache(std::string_view kind, std::uint64_t key,
                                       const Context& context) {
  std::string bytes;
  std::uint64_t hash = 0;
  Within(Access::kRead, context, [&] {
    if (!recognized_) RefreshMetadata();
    if (!metadata_) return;
    Database::Rows rows = database_->Query(
        "SELECT hash, size, bytes FROM caches WHERE kind = ? AND key = ? ORDER BY part");
    for (rows.Bind(kind, key); rows.Next();) {
      hash = rows.Integer(0);
      bytes.reserve(std::min<std::size_t>(rows.Integer(1), std::size_t{1} << 30U));
      bytes += rows.Text(2);
    }
  });
  if (bytes.empty()) return std::nullopt;
  if (Hash(bytes, key) == hash) return Record::Parse(bytes);
  const std::scoped_lock lock(mutex_);
  cache_damaged_ = true;
  return std::nullopt;
}

bool Store::WriteCache(std::string_view kind, std::uint64_t key, const Record& record,
                       const Metadata& seen, bool required, const Context& context) {
  const std::string bytes = record.Serialize();
  const std::uint64_t hash = Hash(bytes, key);
  bool written = false;
  const auto write = [&] {
    RefreshMetadata();
    if (metadata_.get() != &seen) throw PoolChanged();
    if (cache_damaged_ && !required) return;  // A query must leave a damaged file as it found it.
    database_->Run("DELETE FROM caches WHERE kind = ?", kind);
    for (std::size_t part = 0; part * kPartBytes < bytes.size(); ++part) {
      database_->Run(
          "INSERT INTO caches VALUES (?, ?, ?, ?, ?, ?)", kind, part, key, hash, bytes.size(),
          Database::Bytes{std::string_view(bytes).substr(part * kPartBytes, kPartBytes)});
    }
    written = true;
  };
  try {
    Within(required ? Access::kWrite : Access::kWriteIfIdle, context, write);
  } catch (const FileError&) {
    if (required) throw;
    return false;
  }
  return written;
}

std::string Store::Serialize(const Context& context) {
  std::string bytes;
  Within(Access::kRead, context, [&] {
    RefreshMetadata();
    if (metadata_) bytes = database_->Serialize();
  });
  return bytes;
}

void Store::Deserialize(std::string_view bytes) {
  database_.emplace("", true).Deserialize(bytes);
  ReadMetadata(Context(Runtime()));
}

}  // namespace poolwise
