#include "adapt/outlook.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// The model is 15 points too sure of itself, give or take 5 for each domain.
Outlook::Outcome Overconfident(std::size_t domain, std::uint64_t seed) {
  const double confidence = 0.7 + 0.2 * Random(seed).Fork(domain).Uniform();
  return {domain, 1, 1000, confidence,
          confidence - 0.15 + 0.05 * Noise(1, 1, 1000 * seed + domain)[0][0]};
}

Outlook OutlookOf(std::size_t domains, std::uint64_t seed) {
  return {Map(Iota(domains), [&](std::size_t d) { return Overconfident(d, seed); }), {}};
}

TEST(Outlook, HoldsTheNextDomainAboutNineTimesInTenAndIsWiderWithFewer) {
  std::vector<double> widths;
  for (const std::size_t domains : {3, 20}) {
    int inside = 0;
    double width = 0;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const Outlook::Outcome next = Overconfident(domains, seed);
      const ExpectedScore range = OutlookOf(domains, seed).Expect(next.confidence, next.rows, 0);
      inside += range.low <= next.accuracy && next.accuracy <= range.high ? 1 : 0;
      width += range.high - range.low;
    }
    EXPECT_THAT(inside, testing::AllOf(testing::Ge(258), testing::Le(297))) << domains;
    widths.push_back(width);
  }
  EXPECT_GT(widths[0], 1.2 * widths[1]);
}

TEST(Outlook, TrustsTheConfidenceOnAKnownDomainAndStaysWithinBounds) {
  const Outlook outlook(OutlookOf(20, 1).Save());
  EXPECT_NEAR(outlook.Expect(0.8, 500, 0).expected, 0.65, 0.03);
  EXPECT_NEAR(outlook.Expect(0.8, 500, 1).expected, 0.8, 1e-9);
  for (const double confidence : {0.0, 0.01, 1.0}) {
    const auto [expected, low, high] = outlook.Expect(confidence, 1, 0.3);
    EXPECT_TRUE(0 <= low && low <= expected && expected <= high && high <= 1) << confidence;
  }
}

}  // namespace
}  // namespace poolwise::test
