// The rows of a task's kernel matrix are made when the solver first asks for them.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "learners/binary_learner.h"
#include "simd/points.h"

namespace poolwise {

// These distances serve every task, fold and width. The whole matrix is held if it fits, and if
// reading it is quicker than multiplying again.
struct SharedDistances {
  explicit SharedDistances(const Job& job);

  simd::RowPoints points;
  Matrix<float> all;
};

// Keeps rows within a fixed budget, dropping the oldest.
class KernelCache {
 public:
  KernelCache(const Job& job, const SharedDistances& distances, const TaskRows& task);

  // Zero stands for the linear kernel. A new value empties the cache.
  void SetGamma(float gamma);
  // Returns a padded row, which stays valid through the next call.
  const float* Row(std::size_t row) {
    if (rows_[row] == nullptr) Compute(row);
    return last_ = rows_[row];
  }

 private:
  struct Free {
    void operator()(float* cells) const { CacheLineAllocator<float>().deallocate(cells, 0); }
  };
  void Compute(std::size_t row);

  const Problem& problem_;
  const SharedDistances& distances_;
  const TaskRows& task_;
  simd::LanePoints lanes_;
  float gamma_ = -1;
  std::size_t width_;
  std::size_t slots_;
  std::size_t slots_per_chunk_;
  // Chunks are allocated as they are needed, and not cleared, so rows that are never used cost
  // nothing.
  std::vector<std::unique_ptr<float, Free>> chunks_;
  std::vector<float*> rows_;
  Indices owners_;
  std::size_t next_slot_ = 0;
  const float* last_ = nullptr;
};

}  // namespace poolwise
