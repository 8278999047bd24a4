// One decision tree on encoded rows, and the loop that grows pair trees and extra trees in full.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "learners/trees/bins.h"

namespace poolwise {

struct Tree {
  // A link is a later node's index, or the complement of a leaf's number.
  struct Node {
    std::uint32_t column;
    float threshold;  // greater values take the second link
    std::array<std::int32_t, 2> links;
  };

  // Writes the leaf of each of at most 256 rows.
  void FindLeaves(MatrixView<const float> rows, std::span<std::uint32_t> leaves) const;

  std::int32_t root = 0;
  std::vector<Node> nodes;
};

struct Split {
  std::size_t column;
  std::uint8_t last_left_bin;
  float threshold;
};

using NodeSpan = std::span<const std::uint32_t>;

// Divides `rows` for as long as `choose`, given a node's rows and depth, returns a split that
// leaves rows on both sides. Otherwise `make_leaf` returns the leaf's number.
Tree GrowTree(const Bins& bins, std::vector<std::uint32_t> rows,
              const std::function<std::optional<Split>(NodeSpan, std::size_t)>& choose,
              const std::function<std::size_t(NodeSpan)>& make_leaf);

}  // namespace poolwise
