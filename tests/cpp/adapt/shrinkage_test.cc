#include "adapt/shrinkage.h"

#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

// Each domain's values are its targets with their deviations stretched, plus an offset of its own.
std::vector<ValueBatch> Miscalibrated(std::size_t domains, double offset, double stretch) {
  return Map(Iota(domains), [&](std::size_t d) {
    const Rows noise = Noise(400, 2, d);
    const auto targets = Map(noise, [](const auto& row) { return row[0]; });
    const auto values = Map(noise, [&](const auto& row) {
      return stretch * row[0] + 0.01 * row[1] + (d % 2 == 0 ? offset : -offset);
    });
    return ValueBatch{
        d, d, true, 1, 0, values, std::vector(400, 1.0), targets, std::vector(400, 1 / 400.0)};
  });
}

TEST(Shrinkage, UndoesAnOffsetAndAStretchLessItsPrior) {
  std::vector<ValueBatch> batches = Miscalibrated(18, 3, 2);
  const double before = batches.front().SquaredError();
  const std::optional<Shrinkage> learned = Shrinkage::Learn(batches, 0);
  ASSERT_TRUE(learned);
  EXPECT_NEAR(learned->level, 0.9, 0.02);
  EXPECT_NEAR(learned->contrast, 0.45, 0.02);
  EXPECT_LT(batches.front().SquaredError(), before / 20);
}

TEST(Shrinkage, LearnsNothingFromOneDomainThatIsOff) {
  std::vector<ValueBatch> batches = Miscalibrated(6, 0, 1);
  batches.back() = Miscalibrated(6, 3, 1).back();
  const std::vector<double> values = batches.front().values;
  EXPECT_FALSE(Shrinkage::Learn(batches, 0));
  EXPECT_EQ(batches.front().values, values);
}

}  // namespace
}  // namespace poolwise::test
