#pragma once

#include <cstdint>
#include <vector>

#include "learners/problem.h"
#include "learners/scorer.h"
#include "simd/neighbors.h"

namespace poolwise {

// k nearest neighbours. One search finds the nearest of each class; every task and every k is then
// a merge of two short lists. A score is the first class's lead in the vote, from -1 to 1. In
// a regression it is the neighbours' mean target.
class NeighborScorer : public Scorer {
 public:
  static constexpr std::size_t kMaxNeighbors = 1000;
  struct Vote {
    BinaryTask task;
    std::size_t neighbors;
  };

  NeighborScorer(const Problem& problem, std::size_t fold, std::vector<Vote> votes);
  NeighborScorer(const Record& record, std::size_t dimension);

  std::size_t outputs() const override { return votes_.size(); }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;
  std::size_t stored_rows() const override { return rows_.size(); }

  // Returns the neighbours in each class, followed by those among all classes if any vote is
  // against the rest.
  std::vector<simd::NeighborLists> Search(const Block& block) const;
  void Count(const std::vector<simd::NeighborLists>& lists, Vote vote,
             std::span<float> scores) const;

 private:
  void Average(const simd::NeighborLists& list, std::size_t neighbors,
               std::span<float> means) const;

  simd::RowPoints rows_;  // They are grouped by class.
  Indices class_sizes_;
  std::vector<float> weights_;
  std::vector<std::uint8_t> tie_breaks_;
  std::vector<Vote> votes_;
  bool weighted_;
  // Only a regression has these. Its lists carry each neighbour's place, and not its weight.
  std::vector<float> targets_;
  std::vector<float> places_;
};

}  // namespace poolwise
