#include <fcntl.h>
#include <sys/file.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>

#include "base/descriptor.h"
#include "base/fail.h"
#include "base/record.h"
#include "poolwise/file.h"

namespace poolwise {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kOwnerOnly = S_IRUSR | S_IWUSR;
constexpr mode_t kEveryone = kOwnerOnly | S_IRGRP | S_IWGRP | S_IROTH | S_IWOTH;
constexpr mode_t kPermissionBits = 07777;
// This many runs can be writing drafts of one file at once.
constexpr int kDraftSlots = 16;
constexpr const char* kAccessList = "system.posix_acl_access";

fs::path DraftName(const fs::path& path, int slot) {
  return path.parent_path() /
         fmt::format(".poolwise-{:016x}-{}.part", Hash(path.filename().native()), slot);
}

bool IsNamed(const Descriptor& file, const fs::path& name) {
  struct stat named{};
  return lstat(name.c_str(), &named) == 0 && named.st_ino == file.Status().st_ino;
}

// A draft is locked for as long as its writer lives, so one that can be locked was left by a kill.
void RemoveAbandonedDrafts(const fs::path& path) {
  for (int slot = 0; slot < kDraftSlots; ++slot) {
    const fs::path name = DraftName(path, slot);
    const Descriptor draft = Descriptor::Open(name, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
    if (draft && flock(draft.number(), LOCK_EX | LOCK_NB) == 0 && IsNamed(draft, name))
      unlink(name.c_str());
  }
}

}  // namespace

Readers Readers::Of(const fs::path& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  if ((status.st_mode & S_IROTH) != 0) return {};
  return (status.st_mode & S_IRGRP) != 0 ? Readers{false, status.st_gid} : OwnerOnly();
}

Readers Readers::operator&(const Readers& other) const {
  if (everyone || other.everyone) return everyone ? other : *this;
  return group == other.group ? *this : OwnerOnly();
}

std::uint32_t Readers::Limit(std::uint32_t mode, std::uint32_t file_group) const {
  const std::uint32_t closed = everyone ? 0 : group == file_group ? S_IRWXO : S_IRWXO | S_IRWXG;
  return mode & kPermissionBits & ~closed;
}

// The bytes go to a draft, which is renamed over the path. Where a new file could not take the old
// one's place in every respect, the finished draft is copied into the old one instead.
class OutputFile::State {
 public:
  State(const fs::path& path, const Readers& readers) : to_(path), readers_(readers) {
    if (to_.stream) return;
    RemoveAbandonedDrafts(to_.path);
    OpenDraft();
    if (to_.existing) {
      in_place_ = !draft_ || to_.existing->st_nlink > 1 || !CopyOwnership();
      if (!draft_) draft_ = Descriptor::Temporary();
    }
    to_.Require(static_cast<bool>(draft_));
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    if (!draft_name_.empty()) unlink(draft_name_.c_str());
  }

  void Write(std::string_view bytes) {
    to_.Require((to_.stream ? to_.stream : draft_).Write(bytes));
  }

  void Commit() {
    if (to_.stream) return;
    if (in_place_ || !Rename()) CopyInPlace();
  }

 private:
  // The draft has no name for as long as possible, so that a kill leaves nothing behind.
  void OpenDraft() {
    const fs::path folder = to_.path.parent_path();
    struct stat parent{};
    const bool inherits = stat(folder.c_str(), &parent) == 0 && (parent.st_mode & S_ISGID) != 0;
    const mode_t mode =
        to_.existing ? kOwnerOnly : readers_.Limit(kEveryone, inherits ? parent.st_gid : getegid());
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0)
      draft_ = Descriptor::Open(folder, O_TMPFILE | O_RDWR, mode);
    if (draft_) {
      flock(draft_.number(), LOCK_EX);
      return;
    }
#endif
    TakeName([&](const fs::path& name) {
      draft_ = Descriptor::Open(name, O_RDWR | O_CREAT | O_EXCL, mode);
      if (!draft_) return false;
      flock(draft_.number(), LOCK_EX);
      if (IsNamed(draft_, name)) return true;
      draft_ = {};  // Another run took it for abandoned before it was locked.
      errno = EEXIST;
      return false;
    });
  }

  template <typename Create>
  bool TakeName(Create create) {
    for (int slot = 0; slot < kDraftSlots && draft_name_.empty(); ++slot) {
      if (create(DraftName(to_.path, slot))) {
        draft_name_ = DraftName(to_.path, slot);
      } else if (errno != EEXIST) {
        break;
      }
    }
    return !draft_name_.empty();
  }

  bool CopyOwnership() const {
    const struct stat& old = *to_.existing;
    return getxattr(to_.path.c_str(), kAccessList, nullptr, 0) <= 0 &&
           fchown(draft_.number(), old.st_uid, old.st_gid) == 0 &&
           fchmod(draft_.number(), readers_.Limit(old.st_mode, old.st_gid)) == 0;
  }

  // Returns false if the path is a mount point, as a single file in a container often is.
  bool Rename() {
    to_.Require(fsync(draft_.number()) == 0);
    const std::string unnamed = fmt::format("/proc/self/fd/{}", draft_.number());
    to_.Require(TakeName([&](const fs::path& name) {
      return linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
    }));
    if (rename(draft_name_.c_str(), to_.path.c_str()) != 0) {
      to_.Require(errno == EBUSY && to_.existing);
      return false;
    }
    draft_name_.clear();
    to_.SyncFolder();
    return true;
  }

  void CopyInPlace() {
    constexpr std::size_t kStepBytes = std::size_t{1} << 20U;
    const Descriptor file = Descriptor::Open(to_.path, O_WRONLY);
    to_.Require(static_cast<bool>(file));
    const struct stat old = file.Status();
    const mode_t mode = readers_.Limit(old.st_mode, old.st_gid);
    to_.Require(mode == (old.st_mode & kPermissionBits) || fchmod(file.number(), mode) == 0);
    // The room is claimed first, so that a full disk leaves the old content whole.
    const off_t size = draft_.Status().st_size;
    to_.Require(size == 0 || fallocate(file.number(), FALLOC_FL_KEEP_SIZE, 0, size) == 0 ||
                errno == EOPNOTSUPP);
    for (std::size_t offset = 0; std::cmp_less(offset, size); offset += kStepBytes) {
      const std::optional<std::string> bytes = draft_.ReadAt(offset, kStepBytes);
      to_.Require(bytes && file.Write(*bytes));
    }
    to_.Require(ftruncate(file.number(), size) == 0 && fsync(file.number()) == 0);
  }

  Destination to_;
  Readers readers_;
  Descriptor draft_;
  fs::path draft_name_;
  bool in_place_ = false;
};

OutputFile::OutputFile(const fs::path& path, const Readers& readers)
    : state_(std::make_unique<State>(path, readers)) {}
OutputFile::~OutputFile() = default;
void OutputFile::Write(std::string_view bytes) { state_->Write(bytes); }
void OutputFile::Commit() { state_->Commit(); }

void WriteFile(const fs::path& path, std::string_view bytes, const Readers& readers) {
  OutputFile file(path, readers);
  file.Write(bytes);
  file.Commit();
}

}  // namespace poolwise
