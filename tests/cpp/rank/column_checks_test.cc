#include <cmath>

#include "scenarios.h"

namespace poolwise::test {
namespace {

using RowChange = std::function<void(std::size_t, std::vector<double>&)>;

// Each site shifts every column a little. The second column follows the first, the third is in
// hundreds, and the last is a weekday that comes in runs.
Rows Readings(std::size_t site, std::size_t rows, std::uint64_t seed) {
  const std::vector<double> shift = Noise(1, 5, 100 + site)[0];
  return Altered(Noise(rows, 5, seed), [&](std::size_t i, auto& row) {
    row[1] = row[0] + row[1] / 5;
    for (std::size_t k = 0; k < row.size(); ++k) row[k] += shift[k] / 4;
    row[2] = 500 + 100 * row[2];
    row[4] = std::floor(static_cast<double>(i) / 60);
  });
}

const Pool& PoolOfReadings() {
  static const Pool shared = [] {
    Pool pool;
    for (const std::size_t site : Iota(6))
      pool.Add(std::to_string(site), Dataset(ToTable(Readings(site, 420, site))));
    return pool;
  }();
  return shared;
}

Novelty NoveltyOf(const Rows& rows) {
  return PoolOfReadings().Rank(ToTable(rows)).check_novelty({});
}

TEST(ColumnChecks, AreQuietOnNewSitesOnOneDayAndOnTheTrainingRows) {
  for (const std::size_t site : Iota(26)) {
    for (const std::size_t rows : {1, 5, 60, 420})
      EXPECT_EQ(NoveltyOf(Readings(site, rows, site)).Reason(), "") << site << ' ' << rows;
  }
}

TEST(ColumnChecks, NameEachKindOfDamageOnANewSite) {
  const std::vector<std::pair<RowChange, std::string>> cases = {
      {[](std::size_t, auto& row) { row[3] = 0.25; }, R"("c4" is stuck at one value)"},
      {[](std::size_t, auto& row) { row[3] = NAN; }, R"("c4" is missing)"},
      {[](std::size_t, auto& row) { row[3] /= 100; }, "times too small"},
      {[](std::size_t, auto& row) { row[2] *= 1000; }, R"("c3" is far outside)"},
      {[](std::size_t, auto& row) { std::swap(row[2], row[3]); },
       R"("c3" seems swapped with "c4")"},
      // These two have the same distribution, and differ only in how they relate to another.
      {[](std::size_t, auto& row) { std::swap(row[1], row[3]); }, R"(seems swapped with "c4")"},
  };
  for (const auto& [change, reason] : cases) {
    const Novelty novelty = NoveltyOf(Altered(Readings(9, 300, 1), change));
    EXPECT_THAT(novelty.Reason(), testing::HasSubstr(reason));
    EXPECT_LE(novelty.columns.size(), 2) << reason;
  }
}

TEST(Alarm, CallsABatchForeignOnlyFarBeyondTheMembersOwnDistances) {
  const Pool pool = PoolOfSites(6);
  const auto at = [&](std::size_t site) {
    return pool.Rank(Sites({site}, 100, 9).features).check_novelty({});
  };
  EXPECT_GT(at(6).novel_share, 0.9);
  EXPECT_FALSE(at(6).alarm());
  EXPECT_TRUE(at(9).foreign);
}

}  // namespace
}  // namespace poolwise::test
