#include <cmath>

#include "base/random.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<double> Scores(const Ranking& ranking) {
  return Map(ranking.models, [](const RankedModel& one) { return one.mmd2; });
}

// Members "0", "1", ... whose rows lie that far from the origin.
Pool Ladder(const Indices& order, const PoolOptions& options = {},
            const AddOptions& add = WithoutModel()) {
  Pool pool(options);
  for (const std::size_t i : order)
    pool.Add(std::to_string(i), Blobs(300, 3, 2, i, 3, static_cast<double>(i)), add);
  return pool;
}

TEST(Rank, PutsTheNearestFirstWhateverTheOrderThreadsOrReload) {
  const Table batch = Blobs(700, 3, 2, 9, 3, 2.2).features;
  const Pool pool = Ladder({0, 1, 2, 3});
  const Ranking ranking = pool.Rank(batch, {}, {.threads = 1});
  EXPECT_THAT(Names(ranking), ElementsAre("2", "3", "1", "0"));
  EXPECT_EQ(Scores(ranking), Scores(Ladder({3, 1, 0, 2}).Rank(batch, {}, {.threads = 2})));
  EXPECT_EQ(Scores(ranking), Scores(Pool::Parse(pool.Serialize()).Rank(batch)));
  EXPECT_FALSE(ranking.diagnose({}).gaps[1].tied);
  EXPECT_FALSE(ranking.diagnose({}).novelty.alarm());
  EXPECT_EQ(Names(pool.Rank(batch.Slice(0, 1))).size(), 4);
}

TEST(Rank, TiesEqualFingerprintsAndOrdersThemByName) {
  Pool pool;
  const Dataset data = Blobs(200, 3, 2, 1);
  for (const char* name : {"b", "a"}) pool.Add(name, data, WithoutModel());
  const Ranking ranking = pool.Rank(data.features.Take(Indices(50, 7)));
  EXPECT_THAT(Names(ranking), ElementsAre("a", "b"));
  EXPECT_TRUE(ranking.diagnose({}).gaps[1].tied);
  EXPECT_FALSE(ranking.diagnose({}).novelty.alarm());
}

TEST(Rank, TheStandardErrorMatchesTheSpreadOfTheGap) {
  std::vector<double> gaps;
  double stated = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    PoolOptions options = PlainPool({.gamma = 0.3});
    options.sampling = Sampling::kRandom;
    Pool pool(options);
    pool.Add("near", Dataset(ToTable(Noise(80, 2, 3 * seed))));
    pool.Add("far", Dataset(ToTable(Noise(80, 2, 3 * seed + 1, 1))));
    const Diagnosis::Gap gap = pool.Rank(ToTable(Noise(60, 2, 3 * seed + 2))).diagnose({}).gaps[1];
    gaps.push_back(gap.gap);
    stated += gap.standard_error / 60;
  }
  EXPECT_NEAR(stated / std::sqrt(Dot(gaps, gaps) / 60 - std::pow(Sum(gaps) / 60, 2)), 1, 0.25);
}

TEST(Rank, AppliesTheSizeCorrection) {
  const Rows stored = Noise(20, 2, 1);
  const Rows batch = Noise(30, 2, 2);
  Pool pool({.kernel = Kernel{.gamma = 1}, .standardize = false});
  pool.Add("a", Dataset(ToTable(stored)));
  const double self = ReferenceMmd(stored, {{1e9, 1e9}}, Gaussian({1})) - 1;
  EXPECT_NEAR(pool.Rank(ToTable(batch)).models[0].mmd2,
              ReferenceMmd(stored, batch, Gaussian({1})) - 0.4 * (1 - self) * 0.1 / 0.95, 1e-6);
}

TEST(Fingerprint, HerdedRowsFollowTheirDataBetterThanRandomOnes) {
  const Dataset data = Blobs(2000, 2, 3, 1);
  const auto distance = [&](Sampling sampling) {
    Pool pool({.size_correction = false, .sampling = sampling});
    pool.Add("a", data, WithoutModel());
    EXPECT_EQ(pool.Info().models[0].fingerprint_rows, 100);
    return pool.Rank(data.features).models[0].mmd2;
  };
  EXPECT_LT(5 * distance(Sampling::kHerded), distance(Sampling::kRandom));
}

TEST(Fingerprint, KeepsThreeRowsOfEachClassAndHonoursWeights) {
  Pool pool;
  pool.Add("many classes", Blobs(400, 3, 40, 1), WithoutModel());
  EXPECT_EQ(pool.Info().models[0].fingerprint_rows, 120);
  Dataset data = Blobs(400, 3, 2, 1);
  pool.Add("even", data, WithoutModel());
  data.weights = Map(Iota(400), [](std::size_t row) { return row % 2 == 0 ? 20.0 : 1.0; });
  pool.Add("first", data, WithoutModel());
  EXPECT_EQ(Names(pool.Rank(
                data.features.Take(Where(400, [](std::size_t row) { return row % 2 == 0; }))))[0],
            "first");
}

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

Pool Crowd(std::size_t members, const PoolOptions& options = {}) {
  const Rows centers = Noise(members, 3, 1);
  Rows rows = Noise(members * 20, 3, 2);
  for (std::size_t i = 0; i < rows.size() * 3; ++i)
    rows[i / 3][i % 3] += centers[i / 3 % members][i % 3];
  Dataset data(ToTable(rows));
  data.domains = Labels(
      Map(Iota(rows.size()), [&](std::size_t row) { return std::to_string(row % members); }));
  Pool pool(options);
  pool.AddByDomain(data);
  return pool;
}

TEST(TopK, EqualsTheFullScanAndReadsFewFingerprints) {
  for (const Kernel& kernel :
       {Kernel(), Kernel{.gamma = 30}, Kernel{.type = Kernel::Type::kLaplacian}}) {
    const Pool pool = Crowd(300, {.kernel = kernel});
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
      const Table batch = ToTable(Noise(seed % 4 * 20 + 1, 3, seed, static_cast<double>(seed) / 4));
      Ranking all = pool.Rank(batch);
      const Ranking top = pool.Rank(batch, {.top = 7});
      all.models.resize(7);
      EXPECT_EQ(Names(top), Names(all));
      EXPECT_EQ(Scores(top), Scores(all));
      EXPECT_EQ(top.check_novelty({}).novel_share, all.check_novelty({}).novel_share);
    }
  }
  EXPECT_LT(Crowd(300).Rank(ToTable(Noise(200, 3, 1, 1)), {.top = 5}).scored, 60);
}

// Here the scores lie closer together than the bounds are tight, so the bounds' order misleads.
TEST(TopK, EqualsTheFullScanAmongLookAlikes) {
  Dataset data(ToTable(Noise(20'000, 6, 1)));
  data.domains =
      Labels(Map(Iota(20'000), [](std::size_t row) { return std::to_string(row % 200); }));
  Pool pool;
  pool.AddByDomain(data);
  for (std::uint64_t seed = 2; seed < 8; ++seed) {
    const Table batch = ToTable(Noise(200, 6, seed));
    Ranking all = pool.Rank(batch);
    all.models.resize(20);
    EXPECT_EQ(Names(pool.Rank(batch, {.top = 20})), Names(all));
  }
}

TEST(Rank, EstimatesOnlyTheSelfTermOfALongBatch) {
  const Rows distinct = Noise(50, 3, 3, 0.5);
  const Table batch =
      ToTable(distinct).Take(Map(Iota(21'000), [](std::size_t row) { return row % 50; }));
  const Pool pool = Crowd(70);
  Listener listener;
  const Ranking estimated = pool.Rank(batch, {.top = 5}, listener.runtime());
  const Ranking exact = pool.Rank(ToTable(distinct), {.top = 5});
  EXPECT_THAT(listener.heard, HasSubstr("own term"));
  EXPECT_EQ(Names(estimated), Names(exact));
  EXPECT_NEAR(estimated.models[0].mmd2, exact.models[0].mmd2, 1e-3);
  EXPECT_NEAR(estimated.models[4].mmd2 - estimated.models[0].mmd2,
              exact.models[4].mmd2 - exact.models[0].mmd2, 1e-6);
}

TEST(Rank, GivesTheSameFromSummariesOfParts) {
  const Pool pool = Ladder({0, 1, 2});
  const Table batch = Blobs(500, 3, 2, 9, 3, 1).features;
  const std::vector parts = {pool.Summarize(batch.Slice(0, 130), 0, 500),
                             pool.Summarize(batch.Slice(130, 500), 130, 500)};
  EXPECT_THAT(Scores(pool.Rank(Batch::FromSummaries(parts))),
              testing::Pointwise(testing::DoubleNear(1e-7), Scores(pool.Rank(batch))));
  EXPECT_THAT([&] { pool.Rank(Batch::FromSummaries({parts[1], parts[0]})); },
              FailsWith<DataError>("in order"));
}

TEST(GaussTransform, StaysWithinTheErrorAskedFor) {
  for (const bool three_widths : {false, true}) {
    Pool pool({.kernel = Kernel{.three_widths = three_widths}});
    for (const int i : {0, 1, 2})
      pool.Add(std::to_string(i), Dataset(ToTable(Noise(100, 2, i, i))));
    const Table batch = ToTable(Noise(150, 2, 9, 0.3));
    for (const double error : {1e-2, 1e-5}) {
      const Ranking fast = pool.Rank(batch, {.ifgt_error = error});
      EXPECT_EQ(fast.scored, 0);
      EXPECT_THAT(Scores(fast),
                  testing::Pointwise(testing::DoubleNear(error), Scores(pool.Rank(batch))));
    }
  }
}

TEST(GaussTransform, GivesWayToTheExactSumInManyDimensions) {
  Pool pool;
  pool.Add("a", Dataset(ToTable(Noise(600, 100, 1))), {});
  pool.Add("b", Dataset(ToTable(Noise(600, 100, 2))), {});
  pool.Add("c", Dataset(ToTable(Noise(600, 100, 3))), {});
  const Table batch = ToTable(Noise(20, 100, 4));
  Listener listener;
  EXPECT_EQ(Scores(pool.Rank(batch, {.ifgt_error = 1e-4}, listener.runtime())),
            Scores(pool.Rank(batch)));
  EXPECT_THAT(listener.heard, HasSubstr("too many terms"));
}

TEST(Rank, LabelledScoresSeeAChangeOfRule) {
  const Dataset data = Blobs(200, 2, 2, 1);
  const Dataset swapped(
      data.features,
      Labels(Map(Iota(200), [](std::size_t row) { return std::to_string((row + 1) % 2); })));
  Pool pool(PlainPool({.gamma = 0.5}));
  pool.Add("a", swapped, Quickly());
  pool.Add("b", data, Quickly());
  const Dataset batch = Blobs(60, 2, 2, 2);
  const Ranking joint = pool.Rank({batch.features, batch.labels}, {.score = Score::kJoint});
  const auto with_label =
      [](const Dataset& own) {  // so far apart that the kernel between labels is zero
        return Map(Iota(own.features.rows()), [&](std::size_t row) {
          return std::vector{own.features.columns()[0].number(row),
                             own.features.columns()[1].number(row),
                             100 * std::stod(own.labels->text(row))};
        });
      };
  EXPECT_THAT(Names(joint), ElementsAre("b", "a"));
  EXPECT_NEAR(joint.models[1].mmd2,
              ReferenceMmd(with_label(swapped), with_label(batch), Gaussian({0.5})), 1e-6);
  const Ranking accuracy = pool.Rank({batch.features, batch.labels}, {.score = Score::kAccuracy});
  EXPECT_EQ(accuracy.models[0].accuracy, Accuracy(pool.Export("b").Predict(batch.features), batch));
  EXPECT_THAT([&] { pool.Rank(batch.features, {.score = Score::kJoint}); },
              FailsWith<OptionError>("need the batch's labels"));
}

TEST(Rank, TheClasswiseScoreIgnoresClassShares) {
  Pool pool;
  pool.Add("own", Blobs(300, 3, 3, 1, 5), WithoutModel());
  pool.Add("other", Blobs(300, 3, 1, 2, 4, 0.5), WithoutModel());
  const Table one_class = Blobs(100, 3, 1, 3, 5).features;
  EXPECT_EQ(Names(pool.Rank(one_class))[0], "other");
  EXPECT_EQ(Names(pool.Rank(one_class, {.score = Score::kClasswise}))[0], "own");
}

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

TEST(NoRows, StoresMomentsThatRankAsAllTheRowsWould) {
  const Kernel quadratic{.type = Kernel::Type::kPolynomial, .gamma = 0.3};
  const Dataset data = Blobs(300, 3, 2, 1);
  Pool hidden(PlainPool(quadratic));
  Pool open(PlainPool(quadratic));
  hidden.Add("a", data, {.no_rows = true});
  open.Add("a", data, WithoutModel());
  const Dataset batch = Blobs(80, 3, 2, 2);
  EXPECT_NEAR(hidden.Rank(batch.features).models[0].mmd2, open.Rank(batch.features).models[0].mmd2,
              1e-7);
  EXPECT_GT(Accuracy(hidden.Predict(batch.features), batch), 0.9);
  EXPECT_EQ(hidden.Info().models[0].fingerprint_rows + hidden.Info().models[0].model_rows, 0);
  const double cell = data.features.columns()[2].number(5);
  const std::string bytes(reinterpret_cast<const char*>(&cell), sizeof cell);
  EXPECT_THAT(open.Serialize(), HasSubstr(bytes));
  EXPECT_THAT(hidden.Serialize(), testing::Not(HasSubstr(bytes)));
  EXPECT_THAT([&] { Pool().Add("a", data, {.no_rows = true}); },
              FailsWith<OptionError>("linear or the polynomial"));
  EXPECT_THAT([&] { hidden.Add("b", data, {.train = {.learners = {"knn"}}, .no_rows = true}); },
              FailsWith<OptionError>("knn"));
  Pool steep({.kernel = Kernel{.type = Kernel::Type::kPolynomial, .degree = 8}});
  EXPECT_THAT([&] { steep.Add("a", Blobs(30, 50, 2, 1), {.no_rows = true}); },
              FailsWith<OptionError>("lower the degree"));
}

}  // namespace
}  // namespace poolwise::test
