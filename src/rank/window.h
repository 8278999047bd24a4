#pragma once

#include <cstdint>
#include <vector>

#include "pool/snapshot.h"

namespace poolwise {

// Holds a stream's latest rows in one snapshot's space, with their cross term to every member. Each
// row's kernel means are added and later subtracted as integers, so the sums never drift.
class Window {
 public:
  // Holds some rows as points, and each member's mean kernel value at each point.
  struct Measured {
    Matrix<double> points;
    Matrix<std::int64_t> means;  // It has a row for each point, and a column for each member.
  };

  Window(SnapshotPtr snapshot, std::size_t length, const Context& context);

  const SnapshotPtr& snapshot() const { return snapshot_; }
  Measured Measure(const Table& rows, const Context& context) const;
  void Push(const Measured& measured, std::size_t row);

  // Returns each member's MMD^2 minus the window's self term, which is the same for all.
  const std::vector<double>& scores() const { return scores_; }
  // Returns the `count` nearest members, in the order of their places in the pool.
  Indices Nearest(std::size_t count) const;
  // Returns the window's points, with the oldest first.
  Matrix<double> Points() const;
  // Returns the mean kernel value between the window and each class of each of `members`.
  std::vector<std::vector<double>> ClassMeans(const Indices& members, const Context& context) const;

 private:
  SnapshotPtr snapshot_;
  std::vector<MemberPtr> members_;
  std::vector<SourceSet> sources_;
  std::vector<double> selves_;
  Matrix<double> points_;  // This and `means_` are ring buffers.
  Matrix<std::int64_t> means_;
  std::vector<std::int64_t> sums_;
  std::vector<double> scores_;
  std::size_t pushed_ = 0;
};

}  // namespace poolwise
