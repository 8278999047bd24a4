#include <cmath>
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(Rank, IgnoresAColumnThatIsConstantInThePoolAndNamesIt) {
  const auto with = [](const Table& table, double value) {
    std::vector<Column> columns = table.columns();
    columns.push_back(Column::Numbers("site", std::vector(table.rows(), value)));
    return Table(columns);
  };
  Pool pool;
  for (const int i : {0, 1})
    pool.Add(std::to_string(i), Dataset(with(ToTable(Noise(100, 2, i, i)), 5)));
  const Table batch = ToTable(Noise(50, 2, 7));
  const Ranking moved = pool.Rank(with(batch, 900));
  EXPECT_EQ(Scores(moved), Scores(pool.Rank(with(batch, 5))));
  EXPECT_THAT(moved.check_novelty({}).Reason(), HasSubstr("\"site\" is off the value"));
}

TEST(Alarm, SoundsOnBrokenBatchesAndExplainsShifts) {
  const Pool pool = Ladder({0, 1});
  const auto changed = [&](const std::function<double(double)>& change) {
    std::vector<Column> columns = Blobs(100, 3, 2, 9).features.columns();
    columns[2] = Column::Numbers(
        "c3", Map(Iota(100), [&](std::size_t row) { return change(columns[2].number(row)); }));
    return pool.Rank(Table(columns)).diagnose({});
  };
  EXPECT_GT(changed([](double value) { return value + 7; }).novelty.novel_share, 0.9);
  EXPECT_THAT(changed([](double value) { return 1000 * value; }).novelty.Reason(),
              HasSubstr("\"c3\" is far outside"));
  EXPECT_THAT(changed([](double) { return NAN; }).novelty.Reason(), HasSubstr("\"c3\" is missing"));
  const Diagnosis lower = changed([](double value) { return value - 1; });
  EXPECT_FALSE(lower.novelty.alarm());
  EXPECT_EQ(lower.differences.front().column, "c3");
  EXPECT_THAT(lower.differences.front().description, HasSubstr("lower"));
}

TEST(Alarm, IsQuietOnKnownCategoriesAndNamesUnseenOnes) {
  const auto colours = [](const std::vector<std::string>& cycle) {
    return Table(
        {Labels(Map(Iota(60), [&](std::size_t row) { return cycle[row % cycle.size()]; }))});
  };
  Pool pool;
  pool.Add("a", Dataset(colours({"red", "green", "blue"})));
  EXPECT_EQ(pool.Rank(colours({"red"})).check_novelty({}).novel_share, 0);
  EXPECT_THAT(pool.Rank(colours({"pink"})).check_novelty({}).Reason(), HasSubstr("has not seen"));
}

TEST(Alarm, NamesWildValuesEvenIfMoreCellsAreMissing) {
  std::vector<Column> columns = Blobs(100, 3, 2, 9).features.columns();
  columns[2] = Column::Numbers("c3", Map(Iota(100), [&](std::size_t row) {
                                 return row < 10 ? 1e6 : row < 40 ? NAN : columns[2].number(row);
                               }));
  const Novelty novelty = Ladder({0, 1}).Rank(Table(columns)).check_novelty({});
  ASSERT_EQ(novelty.columns.size(), 1);
  EXPECT_THAT(novelty.columns[0].problem, HasSubstr("far outside"));
  EXPECT_DOUBLE_EQ(novelty.columns[0].share, 0.1);
}

}  // namespace
}  // namespace poolwise::test
