#include "learners/trees/tree.h"

#include <algorithm>

namespace poolwise {

// All rows take one step, then the next. Their loads overlap, and nothing branches on the data.
void Tree::FindLeaves(MatrixView<const float> rows, std::span<std::uint32_t> leaves) const {
  if (root < 0) {
    std::ranges::fill(leaves, ~root);
    return;
  }
  struct Walker {
    std::uint32_t row;
    std::int32_t node;
  };
  std::array<Walker, 256> walkers;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  std::size_t active = rows.rows();
  for (std::uint32_t row = 0; row < active; ++row) walkers[row] = {row, root};
  while (active > 0) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < active; ++i) {
      const auto [row, at] = walkers[i];
      const Node& node = nodes[at];
      const std::int32_t link = node.links[rows[row][node.column] > node.threshold ? 1 : 0];
      leaves[row] = ~link;
      walkers[kept] = {row, link};
      kept += link >= 0 ? 1 : 0;
    }
    active = kept;
  }
}

Tree GrowTree(const Bins& bins, std::vector<std::uint32_t> rows,
              const std::function<std::optional<Split>(NodeSpan, std::size_t)>& choose,
              const std::function<std::size_t(NodeSpan)>& make_leaf) {
  struct Pending {
    std::span<std::uint32_t> rows;
    std::size_t depth;
    std::size_t parent;
    std::size_t side;
  };
  Tree tree;
  std::vector<std::uint32_t> right(rows.size());
  std::vector<Pending> stack = {{rows, 0, 0, 0}};
  while (!stack.empty()) {
    const Pending node = stack.back();
    stack.pop_back();
    const std::optional<Split> split = choose(node.rows, node.depth);
    const std::size_t index = tree.nodes.size();
    (node.depth == 0 ? tree.root : tree.nodes[node.parent].links[node.side]) =
        static_cast<std::int32_t>(split ? index : ~make_leaf(node.rows));
    if (!split) continue;
    tree.nodes.push_back({static_cast<std::uint32_t>(split->column), split->threshold, {}});

    // A stable partition, so that a node's rows are still read in the order they are stored.
    const std::span<const std::uint8_t> codes = bins.codes(split->column);
    std::size_t lefts = 0;
    std::size_t rights = 0;
    for (const std::uint32_t row : node.rows) {
      const std::size_t left = codes[row] <= split->last_left_bin ? 1 : 0;
      node.rows[lefts] = right[rights] = row;
      lefts += left;
      rights += 1 - left;
    }
    std::copy_n(right.begin(), rights, node.rows.subspan(lefts).begin());
    stack.push_back({node.rows.subspan(lefts), node.depth + 1, index, 1});
    stack.push_back({node.rows.first(lefts), node.depth + 1, index, 0});
  }
  return tree;
}

}  // namespace poolwise
