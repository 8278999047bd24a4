#include <gtest/gtest.h>
#include "base/sequence.h"
#include "poolwise/report.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Backtest, ClaimsALeadOnlyIfItHoldsAcrossTheDomains) {
  const auto verdict = [](const std::vector<double>& blend) {
    return Describe(BacktestResult{.domains = {"a", "b"},
                                   .strategies = {{"blend", Sum(blend) / 2, blend},
                                                  {"everything", 0.5, {0.5, 0.5}}}})
        .Text();
  };
  EXPECT_THAT(verdict({0.6, 0.62}), testing::StartsWith("A pool helps"));
  EXPECT_THAT(verdict({0.42, 0.8}), testing::StartsWith("Neither"));
}

}  // namespace
}  // namespace poolwise::test
