#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

TEST(Rank, PutsTheNearestFirstWhateverTheOrderThreadsOrReload) {
  const Table batch = Blobs(700, 3, 2, 9, 3, 2.2).features;
  const Pool pool = Ladder({0, 1, 2, 3});
  const Ranking ranking = pool.Rank(batch, {}, {.threads = 1});
  EXPECT_THAT(Names(ranking), ElementsAre("2", "3", "1", "0"));
  EXPECT_EQ(Scores(ranking), Scores(Ladder({3, 1, 0, 2}).Rank(batch, {}, {.threads = 2})));
  EXPECT_EQ(Scores(ranking), Scores(Pool::Parse(pool.Serialize()).Rank(batch)));
  EXPECT_FALSE(ranking.diagnose({}).gaps[1].tied);
  EXPECT_FALSE(ranking.diagnose({}).novelty.alarm());
  EXPECT_EQ(Names(pool.Rank(batch.Slice(0, 1))).size(), 4);
}

TEST(Rank, TiesEqualFingerprintsAndOrdersThemByName) {
  Pool pool;
  const Dataset data = Blobs(200, 3, 2, 1);
  for (const char* name : {"b", "a"}) pool.Add(name, data, WithoutModel());
  const Ranking ranking = pool.Rank(data.features.Take(Indices(50, 7)));
  EXPECT_THAT(Names(ranking), ElementsAre("a", "b"));
  EXPECT_TRUE(ranking.diagnose({}).gaps[1].tied);
  EXPECT_FALSE(ranking.diagnose({}).novelty.alarm());
}

}  // namespace
}  // namespace poolwise::test
