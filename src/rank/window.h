#pragma once

#include <cstdint>
#include <vector>

#include "pool/snapshot.h"

namespace poolwise {

// The last rows of a stream in one snapshot's space, with their cross term to every member. Each
// row's kernel means are computed once, and added and taken off as integers, so nothing drifts.
class Window {
 public:
  // Rows as points, and each member's embedding at each.
  struct Measured {
    Matrix<double> points;
    Matrix<std::int64_t> means;  // a row for each point
  };

  Window(SnapshotPtr snapshot, std::size_t length, const Context& context);

  const SnapshotPtr& snapshot() const { return snapshot_; }
  Measured Measure(const Table& rows, const Context& context) const;
  void Push(const Measured& measured, std::size_t row);

  // Each member's MMD^2, less the window's own term.
  const std::vector<double>& scores() const { return scores_; }
  // The nearest members, in rising order of their place in the pool.
  Indices Nearest(std::size_t count) const;
  // The oldest first.
  Matrix<double> Points() const;
  // For each of `members`, the mean kernel value between the window and each of its classes.
  std::vector<std::vector<double>> ClassMeans(const Indices& members, const Context& context) const;

 private:
  SnapshotPtr snapshot_;
  std::vector<MemberPtr> members_;
  std::vector<SourceSet> sources_;
  std::vector<double> selves_;
  Matrix<double> points_;  // a ring, as is the next
  Matrix<std::int64_t> means_;
  std::vector<std::int64_t> sums_;
  std::vector<double> scores_;
  std::size_t pushed_ = 0;
};

}  // namespace poolwise
