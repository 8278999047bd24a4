#include "learners/trees/forest.h"

#include <array>

#include "simd/probabilities.h"
#include "table/limits.h"

namespace poolwise {

void Forest::Add(Tree tree, std::span<const float> leaves, std::size_t shared) {
  const std::size_t skipped = trees_.empty() ? 0 : shared;
  const auto shift = static_cast<std::int32_t>(leaves_.size() / width_ - skipped);
  const auto renumber = [&](std::int32_t& link) {
    if (link < 0 && std::cmp_greater_equal(~link, shared)) link -= shift;
  };
  renumber(tree.root);
  for (Tree::Node& node : tree.nodes) std::ranges::for_each(node.links, renumber);
  std::ranges::copy(leaves.subspan(skipped * width_), std::back_inserter(leaves_));
  trees_.push_back(std::move(tree));
}

Forest::Forest(const Record& record, std::size_t dimension)
    : output_(record.GetEnum<Output>("output")),
      width_(record.GetCount("width", limits::kClasses)),
      leaves_(record.Get<float>("leaves")) {
  const Indices columns = record.GetIndices("columns", dimension);
  const auto& thresholds = record.Get<float>("thresholds", columns.size());
  const auto& links = record.Get<std::int32_t>("links", 2 * columns.size());
  const Indices sizes = record.GetIndices("sizes", columns.size() + 1);
  const auto& roots = record.Get<std::int32_t>("roots", sizes.size());
  RequireStored(width_ > 0 && !sizes.empty() && Sum(sizes) == static_cast<double>(columns.size()),
                "forest");
  std::size_t at = 0;
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    // Links only lead forward, so every walk ends.
    const auto checked = [&](std::int32_t link, std::size_t first_node) {
      const auto target = static_cast<std::size_t>(link < 0 ? ~link : link);
      RequireStored(
          link < 0 ? target < leaves_.size() / width_ : target >= first_node && target < sizes[t],
          "links");
      return link;
    };
    Tree& tree = trees_.emplace_back();
    tree.root = checked(roots[t], 0);
    tree.nodes.reserve(sizes[t]);
    for (std::size_t node = 0; node < sizes[t]; ++node, ++at) {
      tree.nodes.push_back(
          {static_cast<std::uint32_t>(columns[at]),
           thresholds[at],
           {checked(links[2 * at], node + 1), checked(links[2 * at + 1], node + 1)}});
    }
  }
}

Matrix<float> Forest::Score(const Block& block) const {
  const std::size_t rows = block.rows.rows();
  Matrix<float> scores(outputs(), block.lanes.padded());
  Matrix<float> sums(rows, width_);
  std::array<std::uint32_t, Block::kRows> found{};
  for (std::size_t t = 0; t < trees_.size(); ++t) {
    trees_[t].FindLeaves(block.rows, found);
    if (output_ == Output::kEach) {
      for (std::size_t row = 0; row < rows; ++row) scores[t][row] = leaves_[found[row]];
    } else {
      simd::AddRows({leaves_.data(), leaves_.size() / width_, width_}, found, sums);
    }
  }
  if (output_ == Output::kEach) return scores;
  const float scale = output_ == Output::kMean ? 1 / static_cast<float>(trees_.size()) : 1;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < width_; ++k) scores[k][row] = scale * sums[row][k];
  }
  if (output_ == Output::kSoftmax) simd::Softmax(scores);
  return scores;
}

Record Forest::Save() const {
  std::vector<std::int32_t> columns;
  std::vector<float> thresholds;
  std::vector<std::int32_t> links;
  for (const Tree& tree : trees_) {
    for (const Tree::Node& node : tree.nodes) {
      columns.push_back(static_cast<std::int32_t>(node.column));
      thresholds.push_back(node.threshold);
      links.insert(links.end(), node.links.begin(), node.links.end());
    }
  }
  Record record = RecordOfKind("forest");
  record.PutCount("output", output_)
      .PutCount("width", width_)
      .Put("roots", Map(trees_, [](const Tree& tree) { return tree.root; }))
      .PutIndices("sizes", Map(trees_, [](const Tree& tree) { return tree.nodes.size(); }))
      .Put("columns", std::move(columns))
      .Put("thresholds", std::move(thresholds))
      .Put("links", std::move(links))
      .Put("leaves", leaves_);
  return record;
}

}  // namespace poolwise
