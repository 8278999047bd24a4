#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "pool/column_profile.h"
#include "pool/fingerprint.h"

namespace poolwise {

// Holds a fingerprint as points in its pool's space, ready for the kernel engine.
struct Member {
  Member(Fingerprint fingerprint, const Space& space, const PoolOptions& options, bool pinned,
         const Context& context);
  Member(const Member&) = delete;
  Member& operator=(const Member&) = delete;
  ~Member() = default;

  bool has_rows() const { return !weights.empty(); }
  std::size_t class_count() const { return class_ends.size(); }
  std::size_t class_begin(std::size_t c) const { return c == 0 ? 0 : class_ends[c - 1]; }
  // Returns the class's rows, with weights that sum to 1.
  SourceSet ClassSet(std::size_t c) const;
  // Given a value at each stored row, returns the weighted mean over each class.
  std::vector<double> ClassMeans(std::span<const double> values) const;
  // Given a value for each class, returns the weighted mean over all the rows.
  double Mean(std::span<const double> class_means) const { return Dot(class_shares, class_means); }

  Matrix<double> points;
  TargetSet targets;
  std::vector<double> weights;
  std::vector<std::string> classes;
  Indices class_ends;
  std::vector<double> class_shares;
  std::size_t training_rows;
  SelfTerm self;
  double correction = 0;                // This size correction is subtracted from the self term.
  std::vector<double> moments;          // Only a member without rows has them.
  std::vector<ColumnProfile> profiles;  // Only a member with rows has them.
  // These are set only in a pinned pool, whose space may not have seen this member's rows.
  TableStats stats;
  mutable std::atomic<double> novelty_threshold = 0;  // The alarm caches its threshold here.
};

using MemberPtr = std::shared_ptr<const Member>;

// Builds the space of these fingerprints. It depends on their contents and not on their order.
Space SpaceOf(const PoolOptions& options, std::span<const std::uint64_t> hashes,
              const std::function<Fingerprint(std::size_t)>& load, const Context& context);

}  // namespace poolwise
