#include "base/set_calibration.h"

#include <cmath>

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// Of n + 1 rows that are alike, each is as likely as any to be the further one. So the coverage is
// exactly the share of them that reach the floor of the other n.
TEST(SetCalibration, CoversAFurtherRowAsOftenAsAskedAndHardlyMore) {
  for (const std::size_t rows : {10, 20, 101, 700}) {
    const auto all =
        Map(Iota(rows), [&](std::size_t i) { return static_cast<float>(i + 1) / 1000; });
    for (const double coverage : {0.5, 0.8, 0.9}) {
      const Indices covered = Where(rows, [&](std::size_t further) {
        std::vector<float> others = all;
        others[further] = std::nanf("");
        return all[further] >= SetCalibration(SetCalibration(others).Save()).Floor(coverage);
      });
      const double share = static_cast<double>(covered.size()) / static_cast<double>(rows);
      EXPECT_GE(share, coverage) << rows;
      EXPECT_LT(share, coverage + 1 / static_cast<double>(rows) + 0.002) << rows;
    }
  }
}

TEST(SetCalibration, GivesFullSetsWithTooFewRows) {
  for (const double coverage : {0.5, 0.9, 0.95, 0.999}) {
    const std::size_t needed = SetCalibration::RowsNeeded(coverage);
    EXPECT_EQ(SetCalibration(std::vector(needed, 0.5F)).Floor(coverage), 0.5);
    EXPECT_EQ(SetCalibration(std::vector(needed - 1, 0.5F)).Floor(coverage), 0);
  }
  EXPECT_EQ(SetCalibration::RowsNeeded(0.9), 9);
}

}  // namespace
}  // namespace poolwise::test
