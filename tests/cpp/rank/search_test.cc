#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(TopK, EqualsTheFullScanAndReadsFewFingerprints) {
  for (const Kernel& kernel :
       {Kernel(), Kernel{.gamma = 30}, Kernel{.type = Kernel::Type::kLaplacian}}) {
    const Pool pool = Crowd(300, {.kernel = kernel});
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Table batch = ToTable(Noise(seed % 4 * 20 + 1, 3, seed, static_cast<double>(seed) / 4));
      Ranking all = pool.Rank(batch);
      const Ranking top = pool.Rank(batch, {.top = 7});
      all.models.resize(7);
      EXPECT_EQ(Names(top), Names(all));
      EXPECT_EQ(Scores(top), Scores(all));
      EXPECT_EQ(top.check_novelty({}).novel_share, all.check_novelty({}).novel_share);
    }
  }
  EXPECT_LT(Crowd(300).Rank(ToTable(Noise(200, 3, 1, 1)), {.top = 5}).scored, 60);
}

// Here the scores lie closer together than the bounds are tight, so the bounds' order misleads.
TEST(TopK, EqualsTheFullScanAmongLookAlikes) {
  Dataset data(ToTable(Noise(20'000, 6, 1)));
  data.domains =
      Labels(Map(Iota(20'000), [](std::size_t row) { return std::to_string(row % 200); }));
  Pool pool;
  pool.AddByDomain(data);
  for (std::uint64_t seed = 2; seed < 8; ++seed) {
    const Table batch = ToTable(Noise(200, 6, seed));
    Ranking all = pool.Rank(batch);
    all.models.resize(20);
    EXPECT_EQ(Names(pool.Rank(batch, {.top = 20})), Names(all));
  }
}

}  // namespace
}  // namespace poolwise::test
