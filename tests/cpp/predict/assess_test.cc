#include "pool/sample.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// Unlike the pairwise methods, the default one calibrates its probabilities and holds rows out.
TrainOptions Calibrated() { return {.learners = {"lda"}}; }

Dataset Moved(Dataset data, double distance) {
  std::vector<Column> columns = data.features.columns();
  columns[1] = Column::Numbers("c2", Map(Iota(columns[1].size()), [&](std::size_t row) {
                                 return columns[1].number(row) + distance;
                               }));
  data.features = Table(columns);
  return data;
}

const Pool& TestedPool() {
  static const Pool pool = DriftingPool(8, {.train = Calibrated()});
  return pool;
}

double CoverageOf(const Predictions& predictions, const Dataset& truth) {
  const Indices covered = Where(predictions.rows(), [&](std::size_t row) {
    return predictions.InSet(row, IndexOf(predictions.classes, truth.labels->text(row)));
  });
  return static_cast<double>(covered.size()) / static_cast<double>(predictions.rows());
}

TEST(Assess, ScoresThePredictionsThatWereMadeWithoutLabels) {
  const Dataset batch = Moved(Drifting({9}, 300, 1), 1.5);
  const Assessment blind = TestedPool().Assess(batch.features).front();
  const Assessment scored = TestedPool().Assess(batch.features, {.labels = batch.labels}).front();
  ASSERT_TRUE(blind.score && scored.score && scored.real);
  EXPECT_FALSE(blind.real);
  EXPECT_EQ(blind.verdict, Verdict::kShifted);
  EXPECT_EQ(scored.score->expected, blind.score->expected);
  EXPECT_DOUBLE_EQ((*scored.real)[Metric::kAccuracy],
                   Accuracy(TestedPool().Predict(batch.features), batch));
  EXPECT_THAT((*scored.real)[Metric::kAccuracy],
              testing::AllOf(testing::Gt(blind.score->low), testing::Lt(blind.score->high)));
  const BatchColumns earlier{.labels = batch.labels, .given = batch.labels};
  EXPECT_EQ(TestedPool().Assess(batch.features, earlier).front().real.value()[Metric::kAccuracy],
            1);
}

TEST(Assess, JudgesEachGroupByItself) {
  const Dataset batch = Concatenate(
      std::vector{Drifting({2}, 200, 5), Drifting({9}, 3, 5), Moved(Drifting({3}, 200, 5), 500)});
  const auto days = Map(Iota(403), [](std::size_t row) {
    return std::to_string(row < 200 ? 1 : row < 203 ? 2 : 10);
  });
  const std::vector<Assessment> batches = TestedPool().Assess(batch.features, {.by = Labels(days)});
  ASSERT_EQ(batches.size(), 3);
  EXPECT_EQ(batches[0].verdict, Verdict::kFamiliar);
  EXPECT_FALSE(batches[0].too_small());
  EXPECT_TRUE(batches[1].too_small());
  EXPECT_TRUE(batches[2].novelty.alarm());
  EXPECT_EQ(batches[2].score->low, 0);
}

TEST(Assess, GivesAVerdictButNoEstimateWithoutTrials) {
  const Table batch = Drifting({1}, 100, 5).features;
  for (const Assessment& one :
       {DriftingPool(2).Assess(batch).front(),
        TestedPool().Assess(batch, {}, {.combine = Combine::kBest}).front()}) {
    EXPECT_EQ(one.verdict, Verdict::kFamiliar);
    EXPECT_FALSE(one.score);
  }
}

TEST(PredictionSets, OfAModelCoverNewRowsAsAsked) {
  const Model model = Model::Parse(Train(Blobs(3000, 4, 4, 1, 1.5), Calibrated()).Serialize());
  const Dataset test = Blobs(4000, 4, 4, 2, 1.5);
  for (const double coverage : {0.8, 0.9, 0.97})
    EXPECT_NEAR(CoverageOf(model.Decide(test.features, {.coverage = coverage}), test), coverage,
                0.02);
  EXPECT_THAT([&] { model.Decide(test.features, {.coverage = 0.9999}); },
              FailsWith<DataError>("needs 9999 held-out rows"));
  EXPECT_THAT([&] { model.Decide(test.features, {.coverage = 90}); },
              FailsWith<OptionError>("coverage"));
}

TEST(PredictionSets, OfAPoolCoverNewDomainsWhereHeldOutRowsWouldNot) {
  const Dataset history = Drifting(Iota(8), 150, 1);
  const Model one = Train(history, Calibrated());
  double pool = 0;
  double model = 0;
  constexpr std::size_t kDomains = 6;
  for (const std::size_t d : Iota(kDomains)) {
    const Dataset batch = Drifting({8 + d}, 200, d);
    const Blend blend = TestedPool().Choose(batch.features, {.decision = {0.9}});
    const Predictions sets = TestedPool()
                                 .RestoreBlend(blend.Serialize())
                                 .Predict(batch.features, {}, {}, Outputs::kLabels);
    EXPECT_EQ(
        sets.set_floors,
        TestedPool().PredictBy(batch.features, {}, {.decision = {0.9}}).predictions.set_floors);
    pool += CoverageOf(sets, batch) / kDomains;
    model += CoverageOf(one.Decide(batch.features, {.coverage = 0.9}), batch) / kDomains;
  }
  EXPECT_GT(pool, 0.85);
  EXPECT_GT(pool, model);
}

}  // namespace
}  // namespace poolwise::test
