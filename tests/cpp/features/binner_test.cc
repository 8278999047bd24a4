#include "features/binner.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Binner, LetsTreesLearnFromThousandsOfLevels) {
  const Dataset test = Shops(2000, 3000, 2);
  const Model model = Train(Shops(20'000, 3000, 1), TrainOptions::Fast());
  EXPECT_GT(Accuracy(model.Predict(test.features), test), 0.99);
}

TEST(Binner, DoesNotLetRareLevelsGiveTheirLabelsAway) {
  Dataset data = Shops(3000, 2000, 1);
  data.labels = Shops(3000, 2000, 2).labels;
  const auto probabilities = Train(data, TrainOptions::Fast()).Predict(data.features).probabilities;
  EXPECT_THAT(probabilities, testing::Each(testing::DoubleNear(0.5, 0.25)));
}

TEST(Binner, ReadsAFewRowsAsItReadsThemInTheWholeTable) {
  const Model model = Train(Shops(2000, 100, 1), TrainOptions::Fast());
  const Table batch = Shops(1500, 120, 2).features;
  const Predictions all = model.Predict(batch);
  EXPECT_GT(all.filled.unseen.at("shop").cells, 150);
  for (const std::size_t rows : {1, 3, 4, 70}) {
    const auto own = std::span(all.probabilities).subspan(1200, 2 * rows);
    EXPECT_THAT(model.Predict(batch.Slice(600, 600 + rows)).probabilities,
                testing::ElementsAreArray(own));
  }
}

TEST(Binner, KeepsEachOfAHundredValuesApart) {
  Rows rows;
  for (int i = 0; i < 2000; ++i) rows.push_back({static_cast<double>(i % 100)});
  for (const double age : {17, 18, 64, 65}) {
    const Dataset data = LabelledBy(rows, [=](const auto& row) { return row[0] >= age; });
    EXPECT_EQ(Accuracy(Train(data, TrainOptions::Fast()).Predict(data.features), data), 1) << age;
  }
}

TEST(Binner, TakesAnUnexpectedMissingNumberForTheMedianAndRefusesAnInfinity) {
  Rows rows;
  for (int i = 0; i <= 600; ++i) rows.push_back({static_cast<double>(i)});
  const Model model =
      Train(LabelledBy(rows, [](const auto& row) { return std::abs(row[0] - 300) < 100; }),
            TrainOptions::Fast());
  const Predictions predictions = model.Predict(ToTable({{300}, {NAN}, {0}}));
  EXPECT_EQ(predictions.labels[1], predictions.labels[0]);
  EXPECT_NE(predictions.labels[1], predictions.labels[2]);
  EXPECT_EQ(predictions.filled.missing, 1);
  EXPECT_THAT([&] { model.Predict(ToTable({{1}, {INFINITY}})); }, FailsWith<DataError>("row 2"));
}

}  // namespace
}  // namespace poolwise::test
