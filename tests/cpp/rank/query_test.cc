#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(Rank, EstimatesOnlyTheSelfTermOfALongBatch) {
  const Rows distinct = Noise(50, 3, 3, 0.5);
  const Table batch =
      ToTable(distinct).Take(Map(Iota(21'000), [](std::size_t row) { return row % 50; }));
  const Pool pool = Crowd(70);
  Listener listener;
  const Ranking estimated = pool.Rank(batch, {.top = 5}, listener.runtime());
  const Ranking exact = pool.Rank(ToTable(distinct), {.top = 5});
  EXPECT_THAT(listener.heard, HasSubstr("own term"));
  EXPECT_EQ(Names(estimated), Names(exact));
  EXPECT_NEAR(estimated.models[0].mmd2, exact.models[0].mmd2, 1e-3);
  EXPECT_NEAR(estimated.models[4].mmd2 - estimated.models[0].mmd2,
              exact.models[4].mmd2 - exact.models[0].mmd2, 1e-6);
}

TEST(Rank, GivesTheSameFromSummariesOfParts) {
  const Pool pool = Ladder({0, 1, 2});
  const Table batch = Blobs(500, 3, 2, 9, 3, 1).features;
  const std::vector parts = {pool.Summarize(batch.Slice(0, 130), 0, 500),
                             pool.Summarize(batch.Slice(130, 500), 130, 500)};
  EXPECT_THAT(Scores(pool.Rank(Batch::FromSummaries(parts))),
              testing::Pointwise(testing::DoubleNear(1e-7), Scores(pool.Rank(batch))));
  EXPECT_THAT([&] { pool.Rank(Batch::FromSummaries({parts[1], parts[0]})); },
              FailsWith<DataError>("in order"));
}

}  // namespace
}  // namespace poolwise::test
