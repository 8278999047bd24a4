#include <cmath>
#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

// Classes N(1, 1) and N(-1, 1) in the shares 4 to 1 have the log odds 2x + log 4.
TEST(Discriminant, GivesTheLogOddsOfTwoGaussians) {
  Rows rows = Noise(4000, 1, 1, 1);
  std::ranges::copy(Noise(1000, 1, 2, -1), std::back_inserter(rows));
  const Dataset data(
      ToTable(rows),
      Labels(Map(Iota(5000), [](std::size_t row) { return std::string(row < 4000 ? "a" : "b"); })));
  const Model model = Train(data, {.method = Method::kOvo, .learners = {"lda"}});
  EXPECT_THAT(model.PairScores(ToTable({{-1}, {0}, {1}})),
              testing::Pointwise(testing::DoubleNear(0.2),
                                 {std::log(4) - 2, std::log(4), std::log(4) + 2}));
}

}  // namespace
}  // namespace poolwise::test
