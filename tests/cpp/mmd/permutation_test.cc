#include <gtest/gtest.h>
#include <numeric>
#include "support.h"

namespace poolwise::test {
namespace {

TEST(MmdTest, NeverGivesZeroAndGivesOneForEqualRows) {
  for (const std::size_t rows : {4, 210}) {  // one size for each way of permuting
    EXPECT_EQ(MmdTest(ToTable(Noise(200, 3, 1)), ToTable(Noise(rows, 3, 2, 9)), {}, {100}).p_value,
              1.0 / 101);
    EXPECT_EQ(MmdTest(ToTable(Rows(200, {1})), ToTable(Rows(rows, {1})), {}, {100}).p_value, 1);
  }
}

TEST(MmdTest, BothWaysOfPermutingAgree) {
  const KernelFunction gaussian = Gaussian({0.3});
  const Kernel same{.type = Kernel::Type::kCustom, .function = [&](auto x, auto y) {
                      return gaussian({x.begin(), x.end()}, {y.begin(), y.end()});
                    }};
  const Table a = ToTable(Noise(150, 2, 1));
  const Table b = ToTable(Noise(70, 2, 2, 0.1));
  const double by_tiles =
      MmdTest(a, b, {{.gamma = 0.3}, Estimator::kBiased, false}, {99}).p_value.value_or(-1);
  EXPECT_EQ(by_tiles, MmdTest(a, b, {same, Estimator::kBiased, false}, {99}).p_value);
  EXPECT_THAT(by_tiles, testing::AllOf(testing::Gt(0.02), testing::Lt(0.98)));
}

TEST(MmdTest, HoldsItsLevelAndNeedsBlocksForOrderedRows) {
  const auto rejected = [](double correlation, std::size_t block) {
    const auto sample = [&](std::uint64_t seed) {
      Rows rows = Noise(260, 1, seed);
      for (std::size_t i = 1; i < rows.size(); ++i) rows[i][0] += correlation * rows[i - 1][0];
      return ToTable(rows).Slice(20, 260);
    };
    int count = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      count +=
          MmdTest(sample(2 * seed), sample(2 * seed + 1), {.kernel = {.gamma = 1}}, {39, block})
                      .p_value <= 0.05
              ? 1
              : 0;
    }
    return count;
  };
  EXPECT_LE(rejected(0, 1), 6);
  EXPECT_GE(rejected(0.9, 1), 20);
  EXPECT_LE(rejected(0.9, 0), 7);
}

}  // namespace
}  // namespace poolwise::test
