#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Network, IsFlattenedByDecay) {
  const auto rise = [](double decay) {
    const TrainOptions options{
        .method = Method::kOvo, .learners = {"mlp"}, .grids = {{"mlp", {{"decay", {decay}}}}}};
    const auto scores = Train(Disc(200, 2, 1), options).PairScores(ToTable({{0, 0}, {2, 0}}));
    return scores[0] - scores[1];
  };
  EXPECT_GT(rise(0.03), 4);
  EXPECT_NEAR(rise(1000), 0, 0.1);
}

}  // namespace
}  // namespace poolwise::test
