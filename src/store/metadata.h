// These are the records that a pool keeps about itself and about each member.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/record.h"
#include "poolwise/pool.h"

namespace poolwise {

// Refers to stored bytes, and has their checksum. An id is never used twice, and 0 means none.
struct BlobRef {
  explicit operator bool() const { return id != 0; }

  std::uint64_t id = 0;
  std::uint64_t hash = 0;
};

struct MemberRecord {
  // The other bits of the stored flags hold the kind.
  static constexpr std::uint64_t kLearnedFlag = 2;
  static ModelKind KindOf(std::uint64_t flags);
  std::uint64_t Flags() const;
  std::uint64_t Checksum() const;
  // Identifies what the member brings to the pool's fit, which is nothing if it has no sample.
  std::uint64_t FitHash() const;

  std::string name;
  std::string uri;
  BlobRef fingerprint;
  BlobRef model;
  BlobRef overall;  // Members that were added together, and keep no samples, may share one.
  std::uint64_t rows = 0;
  std::uint64_t fingerprint_rows = 0;  // It is zero for a member that holds moments.
  std::uint64_t model_rows = 0;
  ModelKind kind = ModelKind::kNative;
  bool learned = false;  // A stream added the member, and may remove it again.
  // In a copy that was made without samples, this keeps its hash but has no id.
  BlobRef sample;
  std::uint64_t sample_rows = 0;
};

struct Metadata {
  // Makes the metadata of a new pool.
  Metadata(Schema schema, const PoolOptions& given, LabelType label_type);
  explicit Metadata(const Record& record);
  Record Save() const;

  // Returns the stored options, overridden by `given`. Throws OptionError where `given` contradicts
  // a fixed one.
  PoolOptions Resolve(const PoolOptions& given) const;
  std::vector<std::string> Classes() const;
  MemberInfo Info(const MemberRecord& record) const;
  // Returns whether the members that have samples get an overall model from the pool's fit.
  bool FitsOverall() const;
  // Identifies the fit. It does not depend on the order in which the members came.
  std::uint64_t FitKey() const;
  // Identifies the space. Whatever derives from the space is valid while this key stays the same.
  std::uint64_t SpaceKey() const { return pinned_space ? pinned_space.hash : fingerprint_sum; }
  // Hashes the columns and the options. It changes only if the file is replaced by another pool.
  std::uint64_t SettingsKey() const;

  Schema schema;
  PoolOptions options;
  LabelType label_type;
  std::map<std::string, std::size_t> members_by_class;
  BlobRef pinned_space;
  std::uint64_t next_blob = 1;
  // An add updates this count and these sums of hashes without reading the other members.
  std::uint64_t members = 0;
  std::uint64_t member_sum = 0;
  std::uint64_t fingerprint_sum = 0;
  std::uint64_t sampled_members = 0;
  std::uint64_t fit_sum = 0;
  PoolSettings settings;
};

// Returns `given`, with its unset options taken from `fallback`.
PoolOptions Overlay(const PoolOptions& given, const PoolOptions& fallback);
// Works as `Overlay` does, but throws OptionError where `given` contradicts an option that a pool's
// first add fixes.
PoolOptions OverlayUnlessFixed(const PoolOptions& given, const PoolOptions& stored);

}  // namespace poolwise
