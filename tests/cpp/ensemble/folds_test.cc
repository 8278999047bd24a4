#include "ensemble/folds.h"
#include <map>
#include "learners/learner.h"
#include "learners/linear.h"
#include "model/parts.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Folds, KeepGroupsWholeAndSpreadClasses) {
  const Indices labels = Map(Iota(300), [](std::size_t row) { return row / 3 % 4; });
  const Indices groups = Map(Iota(300), [](std::size_t row) { return row / 3; });
  const Indices folds = AssignFolds(labels, groups, 5, Random(1));
  std::map<std::pair<std::size_t, std::size_t>, int> counts;
  for (std::size_t row = 0; row < 300; ++row) {
    EXPECT_EQ(folds[row], folds[row / 3 * 3]);
    ++counts[{folds[row], labels[row]}];
  }
  EXPECT_THAT(counts,
              testing::AllOf(testing::SizeIs(20), testing::Each(testing::Pair(testing::_, 15))));
}

TEST(Folds, GroupCopiesButNotChanceMatches) {
  const Dataset copies =
      Blobs(50, 3, 2, 1).Take(Map(Iota(150), [](std::size_t row) { return row % 50; }));
  EXPECT_EQ(CountGroups(GroupRows(copies)), 50);
  Rows bits = Noise(150, 3, 1);
  for (auto& row : bits)
    std::ranges::transform(row, row.begin(), [](double value) { return value > 0 ? 1 : 0; });
  EXPECT_EQ(CountGroups(GroupRows(Dataset(ToTable(bits)))), 150);
}

}  // namespace
}  // namespace poolwise::test
