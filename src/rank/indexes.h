// Each index has a row for each member, which spares a batch the sum over its stored rows.
#pragma once

#include <optional>
#include <vector>

#include "mmd/gauss_transform.h"
#include "mmd/moments.h"
#include "pool/snapshot.h"
#include "rank/landmarks.h"

namespace poolwise {

// This index is for bounded kernels. It gives a lower bound, or floor, for each member's score.
struct LandmarkIndex {
  // Pools up to this size are always scanned whole.
  static constexpr std::size_t kMaxScannedMembers = 64;

  // These name the columns of `figures`.
  static constexpr std::size_t kCorrectedSelf = 0;
  static constexpr std::size_t kResidualBound = 1;
  static constexpr std::size_t kSlack = 2;
  static constexpr std::size_t kFigureCount = 3;

  // Takes from `stored` whatever still holds, and computes the rest.
  LandmarkIndex(const Snapshot& snapshot, const std::optional<Record>& stored,
                const Context& context);
  Record Save(const Snapshot& snapshot) const;

  // Returns, for each member, a lower bound on its score minus the batch's self term. The parts
  // that the landmarks miss can at best be parallel, so the product of their lengths bounds their
  // dot product.
  std::vector<double> Floors(const Projection& batch, double batch_residual,
                             const Context& context) const;

  std::optional<Landmarks> landmarks;
  Matrix<float> coordinates;
  Matrix<double> figures;
  std::size_t computed = 0;
};

// This index is for polynomial kernels. It gives each score exactly, at a cost that does not depend
// on the fingerprints' sizes.
struct MomentIndex {
  MomentIndex(const Snapshot& snapshot, const std::optional<Record>& stored,
              const Context& context);
  Record Save(const Snapshot& snapshot) const;

  Moments map;
  Matrix<double> moments;
  Matrix<double> figures;  // Each row has the three fields of a `SelfTerm`, in order.
  std::size_t computed = 0;
};

// This index is for the Gaussian kernel. It gives each score to within `error`.
struct TransformIndex {
  TransformIndex(const Snapshot& snapshot, double error, const Context& context);

  double error;
  std::optional<GaussTransform> transform;  // It is empty if it would need too many terms.
  Matrix<double> coefficients;
};

// Holds a snapshot's indexes. Each is made on first use, from the pool file's cache where that
// helps.
class Indexes {
 public:
  explicit Indexes(const Snapshot& snapshot) : snapshot_(snapshot) {}

  // These say whether the kernel and the pool's size allow each index.
  bool HasLandmarks() const;
  bool HasMoments() const;
  // Returns whether a search may still have to read fingerprints from the file to build an index.
  bool MayReadFile(const Context& context) const;
  const LandmarkIndex& landmarks(const Context& context) const;
  const MomentIndex& moments(const Context& context) const;
  std::shared_ptr<const TransformIndex> transform(double error, const Context& context) const;
  // Writes the index to the pool's file, and waits for other writers if it must.
  void Cache(const Context& context) const;

 private:
  template <typename Index>
  const Index& Get(std::optional<Index>& index, const Context& context) const;

  const Snapshot& snapshot_;
  mutable std::timed_mutex mutex_;
  mutable std::optional<LandmarkIndex> landmarks_;
  mutable std::optional<MomentIndex> moments_;
  mutable std::shared_ptr<const TransformIndex> transform_;
};

inline const Indexes& IndexesOf(const Snapshot& snapshot) { return snapshot.Derived<Indexes>(); }

}  // namespace poolwise
