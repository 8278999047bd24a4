#include "learners/boosting/boosted_trees.h"

#include <algorithm>

#include "learners/boosting/loss.h"
#include "simd/probabilities.h"

namespace poolwise {

BoostedTrees::BoostedTrees(std::vector<BoostedTree> trees, std::size_t classes)
    : trees_(std::move(trees)), links_(Map(trees_, Link)), classes_(classes) {}

BoostedTrees::Links BoostedTrees::Link(const BoostedTree& tree) {
  Links links(tree.splits.size());
  std::array<std::uint8_t, simd::kMaxLeaves> next_split{};
  for (std::size_t i = links.size(); i-- > 0;) {
    std::uint8_t& stays = next_split[tree.splits[i].leaf];
    links[i] = {std::exchange(stays, static_cast<std::uint8_t>(i)), next_split[i + 1]};
  }
  return links;
}

void BoostedTrees::AddWalk(MatrixView<const std::uint8_t> codes, std::size_t row,
                           std::span<float> sums) const {
  for (std::size_t t = 0; t < trees_.size(); ++t) {
    const BoostedTree& tree = trees_[t];
    std::size_t leaf = 0;
    for (std::size_t i = 0; i < tree.splits.size();) {
      const bool moves = tree.splits[i].Moves(codes[tree.splits[i].feature][row]);
      leaf = moves ? i + 1 : leaf;
      i = links_[t][i][moves ? 1 : 0];
      if (i == 0) break;
    }
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += tree.values[leaf][k];
  }
}

Matrix<float> BoostedTrees::Score(const Block& block) const {
  const std::size_t rows = block.rows.rows();
  const std::size_t outputs = LogLoss(classes_).outputs();
  Matrix<float> sums(rows, simd::ScoreWidth(outputs));
  constexpr std::size_t kMaxWalkedRows = 3;
  if (rows <= kMaxWalkedRows) {
    for (std::size_t row = 0; row < rows; ++row) AddWalk(block.codes, row, sums[row]);
  } else {
    AlignedVector<std::uint8_t> leaves(RoundUp(rows, simd::kWalkRows));
    for (const BoostedTree& tree : trees_) tree.AddTo(block.codes, 0, leaves, sums);
  }

  // Of two classes, the first keeps the score zero.
  Matrix<float> probabilities(classes_, simd::Padded(rows));
  for (std::size_t k = 0; k < outputs; ++k) {
    const std::span<float> own = probabilities[classes_ - outputs + k];
    for (std::size_t row = 0; row < rows; ++row) own[row] = sums[row][k];
  }
  if (classes_ > 1) simd::Softmax(probabilities);
  return probabilities;
}

Record BoostedTrees::Save() const {
  const std::size_t outputs = LogLoss(classes_).outputs();
  Indices features;
  std::vector<std::uint8_t> tests;  // Each split has its leaf, its kind, and its limit or set.
  std::vector<float> values;
  for (const BoostedTree& tree : trees_) {
    for (const simd::BinSplit& split : tree.splits) {
      features.push_back(split.feature);
      tests.insert(tests.end(), {split.leaf, static_cast<std::uint8_t>(split.kind)});
      if (split.kind == simd::BinSplit::Kind::kSet) {
        tests.insert(tests.end(), split.set.begin(), split.set.end());
      } else {
        tests.push_back(split.limit);
      }
    }
    for (std::size_t leaf = 0; leaf < tree.values.rows(); ++leaf)
      std::ranges::copy(tree.values[leaf].first(outputs), std::back_inserter(values));
  }
  Record record = RecordOfKind("boosted_trees");
  record
      .PutIndices("splits", Map(trees_, [](const BoostedTree& tree) { return tree.splits.size(); }))
      .PutIndices("features", features)
      .Put("tests", std::move(tests))
      .Put("values", std::move(values));
  return record;
}

BoostedTrees::BoostedTrees(const Record& record, std::size_t features, std::size_t classes)
    : classes_(classes) {
  const std::size_t outputs = LogLoss(classes_).outputs();
  const Indices sizes = record.GetIndices("splits", simd::kMaxLeaves);
  const Indices split_features = record.GetIndices("features", features);
  RequireStored(Sum(sizes) == static_cast<double>(split_features.size()), "splits");
  const float* values =
      record.Get<float>("values", (split_features.size() + sizes.size()) * outputs).data();
  std::span tests = record.Get<std::uint8_t>("tests");
  const auto next_byte = [&](std::size_t bound = 256) {
    RequireStored(!tests.empty() && tests.front() < bound, "tests");
    return std::exchange(tests, tests.subspan(1)).front();
  };
  auto feature = split_features.begin();
  for (const std::size_t size : sizes) {
    BoostedTree& tree = trees_.emplace_back();
    for (std::size_t i = 0; i < size; ++i) {
      simd::BinSplit& split = tree.splits.emplace_back();
      split.feature = static_cast<std::uint32_t>(*feature++);
      split.leaf = next_byte(i + 1);
      split.kind =
          static_cast<simd::BinSplit::Kind>(next_byte(kEnumeratorCount<simd::BinSplit::Kind>));
      if (split.kind == simd::BinSplit::Kind::kSet) {
        std::ranges::generate(split.set, next_byte);
      } else {
        split.limit = next_byte();
      }
    }
    tree.values = Matrix<float>(size + 1, simd::ScoreWidth(outputs));
    for (std::size_t leaf = 0; leaf <= size; ++leaf, values += outputs)
      std::copy_n(values, outputs, tree.values[leaf].begin());
  }
  links_ = Map(trees_, Link);
}

}  // namespace poolwise
