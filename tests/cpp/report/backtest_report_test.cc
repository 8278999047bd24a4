#include <gtest/gtest.h>
#include "base/sequence.h"
#include "poolwise/report.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Backtest, ClaimsALeadOnlyIfItHoldsAcrossTheDomains) {
  const auto verdict = [](const std::vector<double>& blend, double majority) {
    return Describe(
               BacktestResult{.domains = {"a", "b", "c"},
                              .strategies = {{"blend", Sum(blend) / 3, blend},
                                             {"everything", 0.5, {0.5, 0.5, 0.5}},
                                             {"majority", majority, std::vector(3, majority)}}})
        .Conclusion();
  };
  EXPECT_THAT(verdict({0.6, 0.61, 0.62}, 0.3), testing::StartsWith("A pool helps"));
  EXPECT_THAT(verdict({0.42, 0.8, 0.7}, 0.3), testing::StartsWith("Neither"));
  EXPECT_THAT(verdict({0.4, 0.41, 0.42}, 0.3), testing::StartsWith("One model"));
  EXPECT_THAT(verdict({0.6, 0.61, 0.62}, 0.61),
              testing::AllOf(testing::StartsWith("Neither"),
                             testing::HasSubstr("commonest class is 61.0%")));
}

}  // namespace
}  // namespace poolwise::test
