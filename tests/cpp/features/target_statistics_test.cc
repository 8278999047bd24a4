#include "features/target_statistics.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(TargetStatistic, MatchesItsFormulaOnTheOtherFolds) {
  Random random(2);
  const auto draw = [&](std::size_t bound) {
    return Map(Iota(200), [&](std::size_t) { return random.Below(bound); });
  };
  const Indices labels = Map(draw(4), [](std::size_t k) { return std::min<std::size_t>(k, 1); });
  const Indices folds = draw(5);
  const auto levels = Map(draw(30), [](std::size_t k) { return static_cast<std::uint32_t>(k); });
  const std::vector<float> weights(200, 1);
  const TargetStatistic statistic(levels, 31, {2, labels, weights, folds}, 0);

  const auto expected = [&](std::size_t level, std::size_t without) {
    const Indices rows =
        Where(200, [&](std::size_t i) { return levels[i] == level && folds[i] != without; });
    const auto count = static_cast<double>(rows.size());
    return (Sum(Gather(labels, rows)) - count * Sum(labels) / 200) / (count + 5);
  };
  for (std::size_t row = 0; row < 200; ++row)
    EXPECT_NEAR(statistic.of_rows[row], expected(levels[row], folds[row]), 1e-12);
  for (std::size_t level = 0; level < 31; ++level)
    EXPECT_NEAR(statistic.of_levels[level], expected(level, 5), 1e-12);
}

}  // namespace
}  // namespace poolwise::test
