#include "features/target_statistics.h"
#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// Rows of 40 levels and three classes. The share of class 0 rises with the level.
struct LevelRowsOnTest {
  LevelRowsOnTest() {
    Random random(2);
    for (std::size_t row = 0; row < kRows; ++row) {
      levels.push_back(random.Below(40));
      labels.push_back(random.Below(40) < levels.back() ? 0 : 1 + random.Below(2));
    }
  }
  TargetStatistic Fit(const FoldedLabels& folded) const {
    return FitTargetStatistic(levels, 41, folded, 0).value();
  }
  FoldedLabels Folded(const Indices& groups, const Column* dates = nullptr) const {
    return {labels, weights, groups, dates, Random(0)};
  }

  static constexpr std::size_t kRows = 1000;
  std::vector<std::uint32_t> levels;
  Indices labels;
  std::vector<float> weights = std::vector<float>(kRows, 1);
};

// Checks each row's value against a count over the rows that it may `see`. The strength of the
// prior is solved from one level.
void ExpectSharesOf(const LevelRowsOnTest& data, const FoldedLabels& folded,
                    const std::function<bool(std::size_t, std::size_t)>& see) {
  const TargetStatistic statistic = data.Fit(folded);
  const double overall = folded.shares[0];
  const auto share_of = [&](double value) {
    return 1 / (1 + (1 - overall) / overall * std::exp(-value));
  };
  const auto count = [&](std::size_t level, const auto& keep) {
    const Indices rows = Where(data.labels.size(),
                               [&](std::size_t i) { return data.levels[i] == level && keep(i); });
    return std::pair<double, double>(std::ranges::count(Gather(data.labels, rows), 0), rows.size());
  };
  const auto [hits, rows] = count(1, [](std::size_t) { return true; });
  const double share = share_of(statistic.of_levels[1]);
  const double prior = (hits - share * rows) / (share - overall);
  EXPECT_EQ(statistic.of_levels[40], 0);
  for (std::size_t row = 0; row < data.labels.size(); ++row) {
    const auto [own_hits, own_rows] =
        count(data.levels[row], [&](std::size_t i) { return see(row, i); });
    ASSERT_NEAR(share_of(statistic.of_rows[row]), (own_hits + prior * overall) / (own_rows + prior),
                1e-9);
  }
}

TEST(TargetStatistic, IsAClassShareInTheOtherFoldsAndKeepsGroupsWhole) {
  const LevelRowsOnTest data;
  const FoldedLabels folded =
      data.Folded(Map(Iota(data.labels.size()), [](std::size_t i) { return i / 7; }));
  for (std::size_t row = 0; row < data.labels.size(); ++row)
    ASSERT_EQ(folded.folds[row], folded.folds[row / 7 * 7]);
  ExpectSharesOf(data, folded,
                 [&](auto row, auto other) { return folded.folds[row] != folded.folds[other]; });
}

TEST(TargetStatistic, SeesOnlyEarlierRowsIfTheyHaveDates) {
  const LevelRowsOnTest data;
  const Column dates =
      Column::Numbers("", Map(Iota(data.labels.size()), [](double i) { return -i; }));
  ExpectSharesOf(data, data.Folded(Iota(data.labels.size()), &dates),
                 [](auto row, auto other) { return other / 100 > row / 100; });
}

TEST(TargetStatistic, IsLeftOutIfLevelsDifferOnlyByChance) {
  LevelRowsOnTest data;
  Random(1).Shuffle(data.labels);
  EXPECT_FALSE(FitTargetStatistic(data.levels, 41, data.Folded(Iota(data.labels.size())), 0));
}

TEST(Codes, AreToldFromQuantities) {
  const LevelRowsOnTest data;
  const auto codes = [&](const std::function<double(std::uint32_t)>& number) {
    return BehavesLikeCodes(Column::Numbers("", Map(data.levels, std::cref(number))),
                            data.Folded(Iota(data.labels.size())));
  };
  EXPECT_FALSE(codes([](auto level) { return level; }));
  EXPECT_TRUE(codes([](auto level) { return level * 17 % 40; }));
  EXPECT_FALSE(codes([](auto level) { return level * 17 % 40 + 0.5; }));
}

}  // namespace
}  // namespace poolwise::test
