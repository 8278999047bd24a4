#include "ensemble/boosting.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Boosting, GivesOneModelAtAnyNumberOfThreads) {
  for (const Dataset& data :
       {Disc(30'000, 12, 1), Blobs(9000, 10, 12, 1, 1), Shops(20'000, 500, 1)}) {
    EXPECT_EQ(Train(data, TrainOptions::Fast(), {.threads = 1}).Serialize(),
              Train(data, TrainOptions::Fast(), {.threads = 4}).Serialize());
  }
}

TEST(Boosting, PredictsTheSameAfterLoading) {
  for (const Dataset& data : {Blobs(600, 4, 5, 1, 1), Blobs(900, 4, 20, 1, 1), Shops(600, 50, 1)}) {
    const Model model = Train(data, TrainOptions::Fast());
    const Predictions predictions = model.Predict(data.features);
    ExpectProper(predictions);
    EXPECT_EQ(Model::Parse(model.Serialize()).Predict(data.features).probabilities,
              predictions.probabilities);
  }
}

TEST(Boosting, ComesCloseToTheTrueProbabilities) {
  Random random(9);
  const auto chance = [](const std::vector<double>& row) {
    return 1 / (1 + std::exp(-row[0] * row[1] - row[2]));
  };
  const Model model =
      Train(LabelledBy(Noise(20'000, 4, 1),
                       [&](const auto& row) { return random.Uniform() < chance(row); }),
            TrainOptions::Fast());
  const Rows test = Noise(2000, 4, 2);
  const Predictions predictions = model.Predict(ToTable(test));
  const auto errors = Map(Iota(2000), [&](std::size_t row) {
    return predictions.probabilities_of(row)[0] - chance(test[row]);
  });
  EXPECT_LT(std::sqrt(Dot(errors, errors) / 2000), 0.06);
}

TEST(Boosting, LearnsWhichSideMissingCellsBelongTo) {
  for (const double side : {-1.0, 1.0}) {
    const Rows rows = Altered(Noise(1000, 1, 1),
                              [](std::size_t i, auto& row) { row[0] = i % 5 == 0 ? NAN : row[0]; });
    const Model model =
        Train(LabelledBy(rows, [=](const auto& row) { return !(side * row[0] < 1); }),
              TrainOptions::Fast());
    const Predictions predictions = model.Predict(ToTable({{NAN}, {2 * side}, {0}}));
    EXPECT_THAT(predictions.labels, testing::ElementsAre(0, 0, 1));
    EXPECT_EQ(predictions.filled.missing, 0);
  }
}

TEST(Boosting, FollowsTheWeights) {
  Dataset data = Shops(4000, 2, 1);
  data.features = Table({Column::Numbers("constant", std::vector<double>(4000))});
  data.schema = Dataset(data.features).schema;
  data.weights =
      Map(Iota(4000), [&](std::size_t row) { return data.labels->text(row) == "1" ? 3.0 : 1.0; });
  EXPECT_NEAR(Train(data, TrainOptions::Fast()).Predict(data.features).probabilities[1], 0.75,
              0.02);
}

TEST(Boosting, LearnsAnEasyRuleFromAFewRows) {
  const Dataset test = Blobs(300, 2, 2, 2, 8);
  for (const std::size_t rows : {8, 16, 40})
    EXPECT_GT(
        Accuracy(Train(Blobs(rows, 2, 2, 1, 8), TrainOptions::Fast()).Predict(test.features), test),
        0.9)
        << rows;
}

TEST(Boosting, LearnsFromAFewRowsThatRecur) {
  Dataset data = Shops(2000, 10, 1);
  data = Dataset(Table({data.features.at("shop")}), data.labels);
  EXPECT_EQ(Accuracy(Train(data, TrainOptions::Fast()).Predict(data.features), data), 1);
}

TEST(Boosting, LearnsWhateverTheGroups) {
  Dataset data = Disc(4000, 3, 1);
  const Dataset test = Disc(1000, 3, 2);
  const Column one_large =
      Labels(Map(Iota(4000), [](std::size_t row) { return std::to_string(row < 40 ? row : 40); }));
  for (const Column& groups : {*data.labels, one_large}) {
    data.groups = groups;
    EXPECT_GT(Accuracy(Train(data, TrainOptions::Fast()).Predict(test.features), test), 0.93);
  }
}

TEST(Boosting, FindsOneColumnAmongAThousand) {
  const auto rule = [](const auto& row) { return row[7] > 0; };
  const Dataset test = LabelledBy(Noise(200, 1000, 2), rule);
  const Model model = Train(LabelledBy(Noise(500, 1000, 1), rule), TrainOptions::Fast());
  EXPECT_GT(Accuracy(model.Predict(test.features), test), 0.97);
}

TEST(Boosting, SaysWhenThereWasNoTime) {
  TrainOptions options = TrainOptions::Fast();
  options.time_limit_seconds = 1e-9;
  const Dataset data = Blobs(300, 3, 3, 1);
  const Model model = Train(data, options);
  EXPECT_THAT(model.summary().notes, testing::ElementsAre(testing::HasSubstr("no time")));
  EXPECT_THAT(model.Predict(data.features).probabilities,
              testing::Each(testing::DoubleNear(1.0 / 3, 1e-5)));
}

}  // namespace
}  // namespace poolwise::test
