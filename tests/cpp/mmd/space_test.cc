#include "support.h"

namespace poolwise::test {
namespace {

TEST(Rank, ColumnWeightsSeeThroughNoise) {
  const auto lead = [](bool weigh) {
    Pool pool({.weigh_columns = weigh});
    for (const int i : {0, 1})
      pool.Add(std::to_string(i), Blobs(200, 100, 1, i, 3 * i), WithoutModel());
    const Ranking ranking = pool.Rank(Blobs(50, 100, 1, 9, 3).features);
    return Names(ranking)[0] == "1" ? ranking.models[1].mmd2 - ranking.models[0].mmd2 : 0;
  };
  EXPECT_GT(lead(true), 10 * lead(false));
}

}  // namespace
}  // namespace poolwise::test
