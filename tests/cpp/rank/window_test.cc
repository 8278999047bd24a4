#include "poolwise/stream.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Stream, KeepsTheWindowsExactScores) {
  const Dataset data = Runs({0, 3}, 330);
  const Pool pool = TwoStates();
  Stream stream(pool, {.window = 70});
  stream.Process(data);
  const Ranking ranking = pool.Rank(data.features.Slice(590, 660));
  for (const std::size_t i : {0, 1})
    EXPECT_NEAR(stream.Scores()[i].mmd2, ranking.models[i].mmd2, 1e-6);
}

}  // namespace
}  // namespace poolwise::test
