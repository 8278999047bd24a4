#include "poolwise/file.h"
#include "support.h"

namespace poolwise::test {
namespace {

TEST(PoolFile, RefusesConflictsAndStaysAsItWas) {
  const Scratch scratch;
  const Dataset data = Blobs(30, 3, 2, 1);
  Pool(scratch / "pool").Add("a", data, Quickly());
  const std::string before = ReadFile(scratch / "pool");
  Pool pool(scratch / "pool");
  EXPECT_THAT([&] { pool.Add("a", data); }, FailsWith<DataError>("`replace = true`"));
  EXPECT_THAT([&] { pool.Add("b", Blobs(30, 5, 2, 1)); }, FailsWith<DataError>("5 columns"));
  EXPECT_THAT([&] { pool.Remove({"a", "b"}); }, FailsWith<DataError>("no member \"b\""));
  EXPECT_THAT([&] { Pool(scratch / "pool", {.standardize = false}); },
              FailsWith<OptionError>("standardize was fixed"));
  EXPECT_THAT([&] { Pool(scratch / "pool", {.kernel = Kernel{.gamma = 1}}); },
              FailsWith<OptionError>("kernel"));
  EXPECT_EQ(ReadFile(scratch / "pool"), before);
}

TEST(PoolFile, PinningKeepsScoresComparable) {
  Pool pool;
  pool.Add("a", Blobs(50, 3, 2, 1), WithoutModel());
  const Table batch = Blobs(50, 3, 2, 2).features;
  const double before = pool.Rank(batch).models[0].mmd2;
  pool.Pin();
  pool.Add("b", Blobs(50, 3, 2, 3, 3, 40), WithoutModel());
  EXPECT_EQ(pool.Rank(batch).models[0].mmd2, before);
  EXPECT_FALSE(pool.Rank(Blobs(50, 3, 2, 4, 3, 40).features).check_novelty({}).alarm());
  pool.Pin(false);
  EXPECT_NE(pool.Rank(batch).models[0].mmd2, before);
}

TEST(PoolFile, APinnedPoolLearnsToSeeAColumnThatWasConstant) {
  for (const bool category : {false, true}) {
    const auto site = [&](std::size_t number) {
      const Dataset blobs = Blobs(40, 2, 2, 1);
      std::vector<Column> columns = blobs.features.columns();
      columns.push_back(
          category ? Column::Categories("site", std::vector(40, "s" + std::to_string(number)))
                   : Column::Numbers("site", std::vector(40, static_cast<double>(number))));
      return Dataset(Table(columns), blobs.labels);
    };
    Pool pool;
    pool.Add("0", site(0), WithoutModel());
    const double before = pool.Rank(site(0).features.Slice(0, 9)).models[0].mmd2;
    pool.Pin();
    for (const std::size_t number : {1, 2})
      pool.Add(std::to_string(number), site(number), WithoutModel());
    for (const std::size_t number : {0, 1, 2})
      EXPECT_EQ(pool.Rank(site(number).features).models[0].name, std::to_string(number));
    EXPECT_NEAR(pool.Rank(site(0).features.Slice(0, 9)).models[0].mmd2, before, 1e-6);

    Pool hidden({.kernel = Kernel{.type = Kernel::Type::kPolynomial}});
    hidden.Add("0", site(0), {.source = AddOptions::Source::kNone, .no_rows = true});
    EXPECT_THAT([&] { hidden.Add("1", site(1), WithoutModel()); },
                FailsWith<DataError>("\"site\" had one value"));
  }
}

TEST(PoolFile, MergesIntoWhatOnePoolWouldBe) {
  Pool whole;
  std::array<Pool, 2> halves = {Pool(), Pool()};
  for (const int i : {0, 1, 2, 3}) {
    for (Pool* pool : {&whole, &halves.at(i % 2)})
      pool->Add(std::to_string(i), Blobs(150, 3, 2, i, 3, i), Quickly());
  }
  halves[0].Merge(halves[1]);
  const Table batch = Blobs(30, 3, 2, 9, 3, 1.5).features;
  EXPECT_EQ(halves[0].Predict(batch).probabilities, whole.Predict(batch).probabilities);
  EXPECT_EQ(halves[0].Export("1").Serialize(), whole.Export("1").Serialize());
  EXPECT_THAT([&] { halves[0].Merge(halves[1]); }, FailsWith<DataError>("already has"));
  Pool unscaled({.standardize = false});
  unscaled.Add("x", Blobs(20, 3, 2, 1), WithoutModel());
  EXPECT_THAT([&] { whole.Merge(unscaled); }, FailsWith<OptionError>("standardize was fixed"));
}

}  // namespace
}  // namespace poolwise::test
