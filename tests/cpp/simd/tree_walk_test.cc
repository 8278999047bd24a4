#include "simd/tree_walk.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(TreeWalk, AgreesWithFollowingEachRow) {
  using Kind = simd::BinSplit::Kind;
  Random random(3);
  Matrix<std::uint8_t> codes(4, 11 * simd::kWalkRows);
  for (std::size_t feature = 0; feature < 4; ++feature) {
    for (std::uint8_t& code : codes[feature])
      code = random.Below(8) == 0 ? 0 : random.Below(feature < 2 ? 128 : 256);
  }
  std::vector<simd::BinSplit> tree(simd::kMaxLeaves - 1);
  for (std::size_t i = 0; i < tree.size(); ++i) {
    tree[i].kind = static_cast<Kind>(random.Below(3));
    tree[i].feature = random.Below(tree[i].kind == Kind::kSet ? 2 : 4);
    tree[i].leaf = random.Below(i + 1);
    tree[i].limit = 1 + random.Below(254);
    for (std::uint8_t& bits : tree[i].set) bits = random.Bits();
  }
  std::vector<std::uint8_t> leaves(10 * simd::kWalkRows);
  simd::FindLeaves(tree, codes, simd::kWalkRows, leaves);
  for (std::size_t row = 0; row < leaves.size(); ++row) {
    std::size_t leaf = 0;
    for (std::size_t i = 0; i < tree.size(); ++i) {
      const simd::BinSplit& split = tree[i];
      const std::uint8_t bin = codes[split.feature][simd::kWalkRows + row];
      const bool moves =
          split.kind == Kind::kSet
              ? (split.set[bin / 8] & (1U << (bin % 8U))) != 0
              : bin > split.limit || (bin == 0 && split.kind == Kind::kAboveOrMissing);
      ASSERT_EQ(split.Moves(bin), moves);
      if (split.leaf == leaf && moves) leaf = i + 1;
    }
    ASSERT_EQ(leaves[row], leaf);
  }
}

}  // namespace
}  // namespace poolwise::test
