#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(Fingerprint, HerdedRowsFollowTheirDataBetterThanRandomOnes) {
  const Dataset data = Blobs(2000, 2, 3, 1);
  const auto distance = [&](Sampling sampling) {
    Pool pool({.size_correction = false, .sampling = sampling});
    pool.Add("a", data, WithoutModel());
    EXPECT_EQ(pool.Info().models[0].fingerprint_rows, 100);
    return pool.Rank(data.features).models[0].mmd2;
  };
  EXPECT_LT(5 * distance(Sampling::kHerded), distance(Sampling::kRandom));
}

TEST(Fingerprint, KeepsThreeRowsOfEachClassAndHonoursWeights) {
  Pool pool;
  pool.Add("many classes", Blobs(400, 3, 40, 1), WithoutModel());
  EXPECT_EQ(pool.Info().models[0].fingerprint_rows, 120);
  Dataset data = Blobs(400, 3, 2, 1);
  pool.Add("even", data, WithoutModel());
  data.weights = Map(Iota(400), [](std::size_t row) { return row % 2 == 0 ? 20.0 : 1.0; });
  pool.Add("first", data, WithoutModel());
  EXPECT_EQ(Names(pool.Rank(
                data.features.Take(Where(400, [](std::size_t row) { return row % 2 == 0; }))))[0],
            "first");
}

}  // namespace
}  // namespace poolwise::test
