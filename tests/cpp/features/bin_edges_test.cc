#include "features/bin_edges.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(BinEdges, AgreeWithBinarySearchAtEverySize) {
  Random random(1);
  for (std::size_t count = 0; count < BinEdges::kMaxBins; ++count) {
    const auto edges = Map(Iota(count), [](std::size_t i) { return 2.0 * static_cast<double>(i); });
    const auto values = Map(Iota(101), [&](std::size_t) {
      return static_cast<double>(random.Below(2 * count + 3)) - 1;
    });
    std::vector<std::uint8_t> bins(values.size());
    BinEdges(edges).Find(values, bins.data());
    for (std::size_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(bins[i], std::ranges::lower_bound(edges, values[i]) - edges.begin() + 1) << count;
  }
}

TEST(BinEdges, SeparateFewValuesHoweverCloseOrLarge) {
  const std::vector<double> values = {-1.7e308, 1, std::nextafter(1.0, 2.0), 1.6e308, 1.7e308};
  std::vector<std::uint8_t> bins(values.size());
  BinEdges::Fit(values, 31).Find(values, bins.data());
  EXPECT_THAT(bins, testing::ElementsAre(1, 2, 3, 4, 5));
}

TEST(BinEdges, GiveRareValuesTheBinsThatAFrequentOneDoesNotNeed) {
  std::vector<double> values(9000);
  for (int i = 1; i <= 1000; ++i) values.push_back(i);
  const BinEdges edges = BinEdges::Fit(values, 31);
  EXPECT_THAT(edges.bins(), testing::AllOf(testing::Ge(26), testing::Le(31)));
  EXPECT_EQ(edges.edges().front(), 0.5);
}

}  // namespace
}  // namespace poolwise::test
