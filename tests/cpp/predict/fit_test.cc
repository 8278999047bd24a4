#include <thread>

#include "base/random.h"
#include "pool/snapshot.h"
#include "poolwise/file.h"
#include "poolwise/stream.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

using Outcome = Adaptation::Outcome;

TEST(Fit, LearnsToUndoAShiftOnANewDomain) {
  Pool pool = DriftingPool(6);
  const FitSummary fit = pool.Fit();
  EXPECT_EQ(fit.tested_domains, 6U);
  EXPECT_GT(fit.adapted, fit.unadapted + 0.15);
  double accuracy = 0;
  double gain = 0;
  for (const std::size_t domain : {6, 7, 8, 9}) {
    const Dataset batch = Drifting({domain}, 150, 2);
    const Predictions adapted = pool.Predict(batch.features);
    ExpectProper(adapted);
    accuracy += Accuracy(adapted, batch) / 4;
    gain += Accuracy(adapted, batch) -
            Accuracy(pool.Predict(batch.features, {.adapt = Adapt::kOff}), batch);
  }
  EXPECT_GT(accuracy, 0.9);
  EXPECT_GT(gain / 4, 0.1);
}

// Were any label of a tested domain to reach what predicts it, this would be above chance.
TEST(Fit, FindsNothingInLabelsThatAreRandom) {
  Dataset data = Drifting(Iota(8), 150, 1);
  Random random(1);
  data.labels =
      Labels(Map(Iota(1200), [&](std::size_t) { return std::to_string(random.Below(2)); }));
  Pool pool;
  pool.AddByDomain(data, {.train = {.learners = {"extra_trees"}, .trees = 16}});
  EXPECT_NEAR(pool.Fit().unadapted, 0.5, 0.04);
  EXPECT_NEAR(pool.Fit().adapted, 0.5, 0.04);
}

// The other domains always have less of whichever class the left-out one is rich in.
TEST(Fit, CannotReadADomainsClassesFromWhatTheOthersLack) {
  constexpr std::size_t kSeeds = 8;
  for (const std::size_t classes : {2, 6}) {
    const Column labels = Labels(Map(Iota(900), [&](std::size_t row) {
      return std::to_string((row / 150 + (classes == 2 && row % 10 == 0 ? 1 : 0)) % classes);
    }));
    double accuracy = 0;
    for (std::size_t seed = 0; seed < kSeeds; ++seed) {
      Dataset data(ToTable(Noise(900, 3, seed)), labels);
      data.domains =
          Labels(Map(Iota(900), [](std::size_t row) { return std::to_string(row / 150); }));
      Pool pool;
      pool.AddByDomain(data, Quickly());
      accuracy += pool.Fit().adapted / kSeeds;
    }
    EXPECT_LT(accuracy, classes == 2 ? 0.62 : 0.02);
  }
}

TEST(Fit, OneAbsurdCellSpoilsNoOtherRow) {
  const Pool pool = DriftingPool(6);
  const Dataset batch = Drifting({7}, 100, 2);
  std::vector<Column> columns = batch.features.columns();
  columns[0] = Column::Numbers(columns[0].name(), Map(Iota(100), [&](std::size_t row) {
                                 return row == 0 ? 1e160 : columns[0].number(row);
                               }));
  EXPECT_GT(Accuracy(pool.Predict(Table(columns, "", batch.features.named())), batch),
            Accuracy(pool.Predict(batch.features), batch) - 0.08);
}

TEST(Fit, SaysWhyItDidNotAdapt) {
  const Pool pool = DriftingPool(6);
  const auto outcome = [](const Pool& one, const Dataset& batch, const BlendOptions& options = {}) {
    return one.Choose(batch.features, options).adaptation().outcome;
  };
  const Dataset batch = Drifting({7}, 90, 2);
  EXPECT_EQ(outcome(pool, batch), Outcome::kAdapted);
  EXPECT_EQ(outcome(pool, batch, {.adapt = Adapt::kOff}), Outcome::kOff);
  EXPECT_EQ(outcome(pool, batch, {Combine::kBest}), Outcome::kOff);
  EXPECT_EQ(outcome(pool, Drifting({1}, 300, 2)), Outcome::kKnownDomain);
  EXPECT_EQ(outcome(pool, Drifting(Iota(6), 45, 2)), Outcome::kKnownDomain);
  EXPECT_EQ(outcome(DriftingPool(2), batch), Outcome::kFewDomains);
  const Dataset tiny = Part(batch, 0, 5);
  EXPECT_EQ(outcome(pool, tiny), Outcome::kSmallBatch);
  EXPECT_EQ(pool.Predict(tiny.features).probabilities,
            pool.Predict(tiny.features, {.adapt = Adapt::kOff}).probabilities);
}

TEST(Fit, DependsOnTheMembersAndNotOnHowTheyCame) {
  const Dataset data = Drifting(Iota(5), 120, 1);
  const auto rows_of = [&](std::size_t d) { return Part(data, 120 * d, 120 * (d + 1)); };
  const Table batch = Drifting({7}, 80, 2).features;
  Pool grown;
  grown.Add("gone", Drifting({9}, 50, 3), Quickly());
  grown.Add("d2", Drifting({8}, 50, 4), Quickly());
  for (const std::size_t d : {4, 0, 3}) grown.Add("d" + std::to_string(d), rows_of(d), Quickly());
  grown.Predict(batch);
  Pool other;
  other.Add("d1", rows_of(1), Quickly());
  other.Add("d2", rows_of(2), Quickly());
  grown.Merge(other, /*replace=*/true);
  grown.Remove({"gone"});
  EXPECT_EQ(grown.Predict(batch, {}, {.threads = 1}).probabilities,
            DriftingPool(5).Predict(batch).probabilities);
}

TEST(Fit, GivesARowOneAnswerHoweverItsBatchIsCut) {
  const Pool pool = DriftingPool(5);
  for (const std::size_t rows : {100, 1500}) {
    const Table batch = Drifting({7}, rows, 2).features;
    const Blend blend = pool.Choose(batch);
    ASSERT_EQ(blend.adaptation().outcome, Outcome::kAdapted);
    const Predictions whole = blend.Predict(batch);
    const Blend restored = pool.RestoreBlend(blend.Serialize());
    for (const auto& [begin, end] :
         {std::pair<std::size_t, std::size_t>(0, 1), {3, 40}, {41, rows}})
      EXPECT_EQ(restored.Predict(batch.Slice(begin, end)).probabilities,
                whole.Slice(begin, end).probabilities);
    EXPECT_EQ(blend.Predict(batch, {}, {}, Outputs::kLabels).labels, whole.labels);
  }
}

TEST(Fit, IsStoredByTheFirstPredictionAndNotByRanking) {
  const Scratch scratch;
  AddOptions options = Quickly();
  options.fit = false;
  Pool(scratch / "pool").AddByDomain(Drifting(Iota(4), 120, 1), options);
  const auto fitted = [&] { return ReadFile(scratch / "pool").contains(Snapshot::kFitCache); };
  const Table batch = Drifting({7}, 80, 2).features;
  Pool(scratch / "pool").Rank(batch);
  EXPECT_FALSE(fitted());
  const Predictions first = Pool(scratch / "pool").Predict(batch);
  EXPECT_TRUE(fitted());
  const std::string stored = ReadFile(scratch / "pool");
  EXPECT_EQ(Pool(scratch / "pool").Predict(batch).probabilities, first.probabilities);
  EXPECT_EQ(ReadFile(scratch / "pool"), stored);
  Pool(scratch / "pool").Remove({"d0"});
  EXPECT_FALSE(fitted());
}

TEST(Sharing, ReadersOfAStalePoolAgree) {
  AddOptions options = Quickly();
  options.fit = false;
  const Pool pool = DriftingPool(4, options);
  const Table batch = Drifting({7}, 80, 2).features;
  std::array<std::vector<double>, 3> answers;
  {
    std::vector<std::jthread> threads;
    threads.reserve(answers.size());
    for (auto& answer : answers)
      threads.emplace_back([&] { answer = pool.Predict(batch).probabilities; });
  }
  EXPECT_THAT(answers, testing::Each(DriftingPool(4).Predict(batch).probabilities));
}

TEST(Fit, TrustsAMemberWhoseRuleTheOverallModelMisses) {
  const auto domain = [](std::size_t d, std::size_t count, std::uint64_t seed) {
    const Rows rows = Altered(Noise(count, 3, seed), [&](std::size_t, std::vector<double>& row) {
      for (const std::size_t k : {1, 2}) row[k] += d == 0 ? 0.5 : 0;
    });
    return LabelledBy(rows, [&](const auto& row) { return (row[0] > 0) == (d == 0); });
  };
  for (const Method method : {Method::kAuto, Method::kOvo}) {
    Pool pool;
    for (const std::size_t d : Iota(8))
      pool.Add(std::to_string(d), domain(d, 300, d),
               {.train = {.method = method, .learners = {"lda"}}});
    const Dataset batch = domain(0, 500, 99);
    EXPECT_GT(Accuracy(pool.Predict(batch.features), batch), 0.93);
  }
}

TEST(Fit, KeepsWhatClassWeightsAskFor) {
  const auto share_of_zero = [](const ClassWeights& weights) {
    Dataset data = Blobs(900, 2, 2, 1, 0.7);
    data.domains =
        Labels(Map(Iota(900), [](std::size_t row) { return std::to_string(row / 150); }));
    Pool pool;
    pool.AddByDomain(data, {.train = {.learners = {"lda"}, .class_weights = weights}});
    const Predictions predictions = pool.Predict(Blobs(300, 2, 2, 2, 0.7, 0.4).features);
    return static_cast<double>(std::ranges::count(predictions.labels, 0)) / 300;
  };
  const std::string first = Blobs(2, 2, 2, 1).labels->text(0);
  EXPECT_GT(share_of_zero({{first, 10}}), share_of_zero({}) + 0.25);
}

TEST(PredictBy, IsEachGroupPredictedAloneInTheRowsOrder) {
  const Pool pool = DriftingPool(5);
  Indices order = Iota(180);
  Random(1).Shuffle(order);
  const Dataset batch = Drifting({7, 8, 9}, 60, 2).Take(order);
  const auto names = Map(Iota(180), [&](std::size_t row) {
    return batch.domains->text(row) == "d9" ? "" : batch.domains->text(row);
  });
  const GroupedPredictions grouped = pool.PredictBy(batch.features, {Labels(names)});
  ASSERT_EQ(grouped.groups.size(), 3U);
  for (const GroupedPredictions::Group& group : grouped.groups) {
    const Indices rows = Where(180, [&](std::size_t row) { return names[row] == group.name; });
    const Predictions alone = pool.Predict(batch.features.Take(rows));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      EXPECT_THAT(grouped.predictions.probabilities_of(rows[i]),
                  testing::ElementsAreArray(alone.probabilities_of(i)));
      EXPECT_EQ(grouped.predictions.label(rows[i]), alone.label(i));
    }
  }
  EXPECT_THAT([&] { pool.PredictBy(batch.features, {Labels({"a"})}); },
              FailsWith<DataError>("180 rows"));
}

TEST(Stream, AdaptsToItsWindowAndResumesExactly) {
  const Pool pool = DriftingPool(6);
  const Dataset rows = Drifting({7, 8}, 400, 2);
  const auto run = [&](Adapt adapt) {
    return Stream(pool, {.adapt = adapt}).Process(rows).predictions;
  };
  const Predictions whole = run(Adapt::kAuto);
  EXPECT_GT(Accuracy(whole, rows), Accuracy(run(Adapt::kOff), rows) + 0.1);
  Stream first(pool);
  first.Process(Part(rows, 0, 310));
  EXPECT_EQ(
      Stream(pool, {}, first.Checkpoint()).Process(Part(rows, 310, 800)).predictions.probabilities,
      whole.Slice(310, 800).probabilities);
}

}  // namespace
}  // namespace poolwise::test
