#include <gtest/gtest.h>
#include "pool/sample.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Blend, FindsAMixtureAndGivesEachRowToItsOwnModel) {
  const Pool pool = PoolOfSites(4);
  const Dataset batch = Sites({0, 3, 3, 3}, 100, 2);
  auto weights = Weights(pool.Choose(batch.features));
  EXPECT_NEAR(weights["0"], 0.25, 0.06);
  EXPECT_NEAR(weights["3"], 0.75, 0.08);
  EXPECT_GT(Accuracy(pool.Predict(batch.features), batch), 0.97);
  EXPECT_NEAR(Accuracy(pool.Predict(batch.features, {Combine::kBest}), batch), 0.75, 0.03);
  const Blend blend = pool.Choose(batch.features);
  EXPECT_THAT(blend.Predict(batch.features.Slice(7, 8)).probabilities,
              testing::ElementsAreArray(blend.Predict(batch.features).probabilities_of(7)));
}

TEST(Blend, GivesEachRowToItsOwnModelWhenDomainsLieSideBySide) {
  const auto domain = [](std::size_t d, std::uint64_t seed) {
    const Rows rows = Altered(Noise(150, 3, seed + d), [&](std::size_t, std::vector<double>& row) {
      row[1] += 8 * static_cast<double>(d);
    });
    return LabelledBy(rows, [&](const auto& row) { return (row[0] > 0) == (d % 2 == 0); });
  };
  AddOptions options = Quickly();
  options.overall = false;
  Pool pool;
  for (const std::size_t d : Iota(5)) pool.Add(std::to_string(d), domain(d, 0), options);
  const Dataset batch = Concatenate(Map(Iota(4), [&](std::size_t d) { return domain(d, 9); }));
  EXPECT_GT(Accuracy(pool.Predict(batch.features), batch), 0.93);
}

TEST(Blend, FindsTheFarPartsOfAMixtureInALargePool) {
  const Pool pool = PoolOfSites(80, 40);
  const Blend blend = pool.Choose(Sites({2, 2, 77}, 100, 2).features);
  double far = 0;
  for (const auto& [name, weight] : Weights(blend)) far += std::stoi(name) > 70 ? weight : 0;
  EXPECT_NEAR(far, 1.0 / 3, 0.1);
  EXPECT_FALSE(blend.novelty().alarm());
}

TEST(Blend, PassesOverMembersWithNoModel) {
  Pool pool;
  const Dataset data = Sites({0}, 50, 1);
  pool.Add("bare", data, WithoutModel());
  EXPECT_THAT([&] { pool.Predict(data.features); }, FailsWith<DataError>("no member"));
  pool.Add("far", Sites({1}, 50, 1), Quickly());
  Listener listener;
  EXPECT_EQ(pool.Choose(data.features, {}, listener.runtime()).shares().front().name, "far");
  EXPECT_THAT(listener.heard, testing::HasSubstr("passed over 1 member"));
}

}  // namespace
}  // namespace poolwise::test
