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
  std::vector<float> members(100, 0);
  std::fill_n(members.begin(), 70, 1);
  std::vector<float> overall = Map(members, [](float p) { return 1 - p; });
  EXPECT_NEAR(FitTrust(members, overall, {}, 0.5, 0), 0.7 + 0.4 * 0.15, 0.002);
  std::ranges::fill(overall, NAN);
  EXPECT_NEAR(FitTrust(members, overall, {}, 0.4, 1), 0.4, 0.002);
}

}  // namespace
}  // namespace poolwise::test
