#include "base/class_costs.h"

#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(ClassCosts, EvenTheClassesOutAsFarAsTheMetricDoes) {
  const std::vector totals = {90'000.0, 10'000.0};
  for (const auto& [metric, ratio] :
       {std::pair(Metric::kAccuracy, 1), std::pair(Metric::kLogLoss, 1), std::pair(Metric::kF1, 3),
        std::pair(Metric::kAveragePrecision, 3), std::pair(Metric::kBalancedAccuracy, 9),
        std::pair(Metric::kRocAuc, 9)}) {
    const ClassCosts costs(metric, totals);
    EXPECT_NEAR(costs[1] / costs[0], ratio, 0.01);
    EXPECT_NEAR(Dot(costs.values(), totals), Sum(totals), 1e-6);
  }
}

// This is what lets a model be chosen for a metric and still be calibrated.
TEST(ClassCosts, LeaveTheTrueProbabilityTheBest) {
  const ClassCosts costs(Metric::kBalancedAccuracy, std::vector{950.0, 50.0});
  const auto loss = [&](std::size_t percent) {
    const float said = static_cast<float>(percent) / 100;
    return -0.2 * costs[1] * std::log(costs.Tilt(said, 1)) -
           0.8 * costs[0] * std::log(costs.Tilt(1 - said, 0));
  };
  EXPECT_EQ(ArgMin(Map(Iota(100), loss)), 20U);
}

}  // namespace
}  // namespace poolwise::test
