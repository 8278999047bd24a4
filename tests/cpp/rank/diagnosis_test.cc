#include <cmath>

#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Rank, TheStandardErrorMatchesTheSpreadOfTheGap) {
  std::vector<double> gaps;
  double stated = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    PoolOptions options = PlainPool({.gamma = 0.3});
    options.sampling = Sampling::kRandom;
    Pool pool(options);
    pool.Add("near", Dataset(ToTable(Noise(80, 2, 3 * seed))));
    pool.Add("far", Dataset(ToTable(Noise(80, 2, 3 * seed + 1, 1))));
    const Diagnosis::Gap gap = pool.Rank(ToTable(Noise(60, 2, 3 * seed + 2))).diagnose({}).gaps[1];
    gaps.push_back(gap.gap);
    stated += gap.standard_error / 60;
  }
  EXPECT_NEAR(stated / std::sqrt(Dot(gaps, gaps) / 60 - std::pow(Sum(gaps) / 60, 2)), 1, 0.25);
}

}  // namespace
}  // namespace poolwise::test
