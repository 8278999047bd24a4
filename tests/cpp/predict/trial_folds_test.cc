#include "predict/trial_folds.h"

#include <set>

#include "predict/trial_batches.h"
#include "predict/trust.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(TrialFolds, NeverLetADomainKnowItselfOrItsFuture) {
  for (const std::size_t count : {3, 7, 30, 100}) {
    for (const bool dated : {false, true}) {
      const auto names = Map(Iota(count), [&](std::size_t d) {
        return (dated ? "" : "site ") + std::to_string(2050 - d);
      });
      const TrialFolds plan(names, Indices(count, 50), {});
      EXPECT_EQ(plan.ordered, dated);
      EXPECT_THAT(plan.folds.size(), testing::AllOf(testing::Ge(2U), testing::Le(8U)));
      EXPECT_EQ(plan.studied.size(), std::min<std::size_t>(count, 24));
      for (const auto& [tested, known] : plan.folds) {
        ASSERT_FALSE(known.empty());
        for (const std::size_t d : tested)
          EXPECT_TRUE(dated ? d < known.front() : !Contains(known, d));
      }
    }
  }
  EXPECT_TRUE(TrialFolds(std::vector<std::string>{"a", "b", "c"}, {50, 50, 3}, {}).folds.empty());
}

TEST(DrawSkewed, HasTheSharesOfADirichletDistribution) {
  for (const double concentration : {0.3, 4.0}) {
    const auto gaps = Map(Iota(3000), [&](std::size_t seed) {
      const Indices rows = DrawSkewed({{0}, {1}}, 200, concentration, Random(seed));
      return Sum(rows) / 200 - 0.5;
    });
    const double variance = 0.25 / (2 * concentration + 1);
    EXPECT_NEAR(Sum(gaps) / 3000, 0, 0.025);
    EXPECT_NEAR(Dot(gaps, gaps) / 3000, variance + (0.25 - variance) / 200, 0.1 * variance);
  }
  const Indices drawn = DrawSkewed({Iota(100)}, 100, 1, Random(1));
  EXPECT_EQ(std::set(drawn.begin(), drawn.end()).size(), 100U);
}

// With a floor f on the loss, the best trust is share + (2 share - 1) f.
TEST(FitTrust, FollowsHowOftenEachSideIsRight) {
  const ClassCosts equal({}, std::vector{70.0, 30.0});
  std::vector<TrustExample> examples(70, {1, 0, 0, 1});
  examples.resize(100, {0, 1, 1, 1});
  EXPECT_NEAR(FitTrust(examples, equal, 0.5, 0), 0.7 + 0.4 * 0.15, 0.002);
  for (TrustExample& one : examples) one.overall = NAN;
  EXPECT_NEAR(FitTrust(examples, equal, 0.4, 1), 0.4, 0.002);
}

TEST(FitTrust, CountsARareClassAsTheMetricDoes) {
  std::vector<TrustExample> examples(9000, {1, 0, 0, 1});
  examples.resize(10'000, {0, 1, 1, 1});
  const std::vector totals = {9000.0, 1000.0};
  EXPECT_GT(FitTrust(examples, {Metric::kAccuracy, totals}, 0.5, 0), 0.9);
  EXPECT_NEAR(FitTrust(examples, {Metric::kBalancedAccuracy, totals}, 0.5, 0), 0.5, 0.01);
}

}  // namespace
}  // namespace poolwise::test
