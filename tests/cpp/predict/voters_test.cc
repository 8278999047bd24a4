#include <gtest/gtest.h>
#include "base/sequence.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

TEST(Blend, OtherRulesWeighByTheRanking) {
  const Pool pool = PoolOfSites(3);
  const Table batch = Sites({0}, 100, 2).features;
  const auto weights = [&](Combine combine) {
    return Map(Weights(pool.Choose(batch, {combine})), [](const auto& one) { return one.second; });
  };
  EXPECT_THAT(weights(Combine::kBest), ElementsAre(1));
  EXPECT_THAT(weights(Combine::kUniform), testing::Each(testing::DoubleEq(1.0 / 3)));
  EXPECT_THAT(weights(Combine::kRank),
              ElementsAre(testing::DoubleEq(6.0 / 11), testing::DoubleEq(3.0 / 11),
                          testing::DoubleEq(2.0 / 11)));
  EXPECT_GT(weights(Combine::kSoftmax).front(), 0.99);
}

// The rule at each site is beyond the overall model here, and must still win at that site.
TEST(Blend, TheOverallModelJoinsAndIsTrainedAgainAfterARemoval) {
  for (const std::size_t keep_rows : {1000, 0}) {
    AddOptions options = Quickly();
    options.keep_rows = keep_rows;
    Pool pool;
    pool.AddByDomain(Sites(Iota(4), 100, 1), options);
    const Dataset batch = Sites({1}, 100, 2);
    EXPECT_GT(Weights(pool.Choose(batch.features))[""], 0.04);
    EXPECT_GT(Accuracy(pool.Predict(batch.features), batch), 0.97);
    Listener listener;
    pool.Remove({"3"}, listener.runtime());
    EXPECT_EQ(Weights(pool.Choose(batch.features)).contains(""), keep_rows > 0);
    EXPECT_EQ(listener.heard.contains("add them again together"), keep_rows == 0);
  }
}

}  // namespace
}  // namespace poolwise::test
