#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(GaussTransform, StaysWithinTheErrorAskedFor) {
  for (const bool three_widths : {false, true}) {
    Pool pool({.kernel = Kernel{.three_widths = three_widths}});
    for (const int i : {0, 1, 2})
      pool.Add(std::to_string(i), Dataset(ToTable(Noise(100, 2, i, i))));
    const Table batch = ToTable(Noise(150, 2, 9, 0.3));
    for (const double error : {1e-2, 1e-5}) {
      const Ranking fast = pool.Rank(batch, {.ifgt_error = error});
      EXPECT_EQ(fast.scored, 0);
      EXPECT_THAT(Scores(fast),
                  testing::Pointwise(testing::DoubleNear(error), Scores(pool.Rank(batch))));
    }
  }
}

TEST(GaussTransform, GivesWayToTheExactSumInManyDimensions) {
  Pool pool;
  pool.Add("a", Dataset(ToTable(Noise(600, 100, 1))), {});
  pool.Add("b", Dataset(ToTable(Noise(600, 100, 2))), {});
  pool.Add("c", Dataset(ToTable(Noise(600, 100, 3))), {});
  const Table batch = ToTable(Noise(20, 100, 4));
  Listener listener;
  EXPECT_EQ(Scores(pool.Rank(batch, {.ifgt_error = 1e-4}, listener.runtime())),
            Scores(pool.Rank(batch)));
  EXPECT_THAT(listener.heard, HasSubstr("too many terms"));
}

}  // namespace
}  // namespace poolwise::test
