#include "model/target_scale.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

Dataset Saddle(std::size_t rows, std::uint64_t seed) {
  const Rows cells = Noise(rows, 3, seed);
  Dataset data(ToTable(cells));
  data.SetTargets(
      Column::Numbers("y", Map(cells, [](const auto& row) { return row[0] * row[1] + row[2]; })));
  return data;
}

using Regression = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(Targets, Regression, testing::ValuesIn(Targets()));

TEST_P(Regression, LearnsAndAnswersEachRowByItself) {
  const Model model =
      Train(Saddle(200, 0), {.grids = {{"mlp", {{"iterations", {100}}}}}, .trees = 12, .folds = 3});
  const Dataset test = Saddle(100, 1);
  const Predictions all = model.Decide(test.features, {.coverage = 0.9});
  double error = 0;
  for (std::size_t row = 0; row < all.rows(); ++row) {
    error += std::abs(all.values[row] - test.labels->number(row)) / 100;
    EXPECT_EQ(model.Decide(test.features.Slice(row, row + 1), {.coverage = 0.9}).highs[0],
              all.highs[row]);
  }
  EXPECT_LT(error, 0.2);
}

TEST(RegressionFile, GivesTheRightIntervalsOrIsRefused) {
  const Dataset data = Saddle(60, 0);
  ExpectRightOrRefused(Train(data, {.learners = {"knn", "ridge"}}).Serialize(),
                       [&](const std::string& bytes) {
                         return Model::Parse(bytes).Decide(data.features, {.coverage = 0.9}).lows;
                       });
}

TEST(RegressionPool, FitsItselfAndKeepsThatInItsFile) {
  Dataset data = Drifting(Iota(4), 60, 0);
  data.SetTargets(data.features.columns().front());
  Pool pool;
  pool.AddByDomain(data, {.train = TrainOptions::Fast()});
  const BlendOptions options{.decision = {.coverage = 0.8}};
  const Table batch = Drifting({7}, 40, 1).features;
  EXPECT_EQ(Pool::Parse(pool.Serialize()).Predict(batch, options).lows,
            pool.Predict(batch, options).lows);
  EXPECT_EQ(pool.Fit().tested_domains, 4U);
  EXPECT_THAT([&] { pool.Add("classes", Drifting({5}, 40, 0)); },
              FailsWith<DataError>("predicts a number"));
}

TEST(QuantileBins, PartTheRareValuesFromACommonOneAtEitherEnd) {
  for (const float rare : {-1.0F, 1.0F}) {
    std::vector<float> targets(100);
    targets[0] = rare;
    const Indices bins = QuantileBins(targets, 2);
    EXPECT_EQ(bins[0], rare > 0 ? 1U : 0U);
    EXPECT_EQ(bins[1], 1 - bins[0]);
  }
}

}  // namespace
}  // namespace poolwise::test
