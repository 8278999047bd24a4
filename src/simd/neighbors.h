// Nearest-neighbour lists kept for many queries at once, one query to a column.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "base/matrix.h"

namespace poolwise::simd {

// Row k holds each query's k-th nearest candidate so far.
struct NeighborLists {
  // With `weighted` false every candidate counts once, which is quicker.
  NeighborLists(std::size_t length, std::size_t queries, bool weighted)
      : distances(length, queries, std::numeric_limits<float>::infinity()),
        weights(weighted ? length : 0, queries) {}

  Matrix<float> distances;
  Matrix<float> weights;
};

// Offers each row of `distances`. Its entry in `tie_breaks` replaces a distance's last eight bits,
// so that equally near candidates are taken in that order and not class by class.
void KeepNearest(MatrixView<const float> distances, std::span<const std::uint8_t> tie_breaks,
                 std::span<const float> weights, NeighborLists& lists);

// Offers every candidate of `source` to `target`.
void MergeNearest(const NeighborLists& source, NeighborLists& target);

// Among the k nearest of both lists: the first's weight less the second's, over their sum.
void VoteBetween(const NeighborLists& first, const NeighborLists& second, std::size_t k,
                 std::span<float> scores);

// The same for the candidates of `part` against the others in `whole`.
void VoteWithin(const NeighborLists& part, const NeighborLists& whole, std::size_t k,
                std::span<float> scores);

}  // namespace poolwise::simd
