#include <chrono>
#include "base/sequence.h"
#include "poolwise/evaluate.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Train, HonoursGroupsOfNearCopies) {
  Rows rows = Noise(180, 3, 1);
  const Rows centers = Noise(60, 3, 2);
  for (std::size_t i = 0; i < rows.size() * 3; ++i)
    rows[i / 3][i % 3] = centers[i / 3 % 60][i % 3] + 1e-3 * rows[i / 3][i % 3];
  Dataset data(ToTable(rows),
               Labels(Map(Iota(180), [](std::size_t row) { return std::to_string(row % 2); })));
  EXPECT_GT(Evaluate(data).scores.front().accuracy, 0.85);
  data.groups = Labels(Map(Iota(180), [](std::size_t row) { return std::to_string(row % 60); }));
  const MethodScore score = Evaluate(data).scores.front();
  EXPECT_NEAR(score.accuracy, 0.5, 0.17);
  EXPECT_LT(score.log_loss, 0.9);
}

TEST(Train, ReturnsLabelsExactlyAsGiven) {
  const Dataset data(ToTable(Noise(7, 2, 1)), Labels({"hid", "hId", "007", "7", "+1", "-1", "NA"}));
  EXPECT_THAT(Train(data).classes(), ElementsAre("+1", "-1", "007", "7", "NA", "hId", "hid"));
}

TEST(Train, GivesAConstantModelForOneClassAndCountsUnlabelledRows) {
  Listener listener;
  const Dataset data(ToTable(Noise(4, 2, 1)), Labels({"a", "", "a", "a"}));
  EXPECT_THAT(Model::Parse(Train(data, {}, listener.runtime()).Serialize())
                  .Predict(data.features)
                  .probabilities,
              ElementsAre(1, 1, 1, 1));
  EXPECT_THAT(listener.heard,
              testing::AllOf(HasSubstr("always predicts"), HasSubstr("1 row with no label")));
}

TEST(Train, GivesAZeroColumnToAClassWithNoWeight) {
  Dataset data = Blobs(60, 3, 3, 1);
  data.weights = Map(Iota(60), [](std::size_t row) { return row % 3 == 1 ? 0.0 : 1.0; });
  const Predictions predictions = Train(data).Predict(data.features);
  EXPECT_THAT(predictions.probabilities_of(1), ElementsAre(testing::Gt(0), 0, testing::Gt(0)));
  data.weights.assign(60, 0);
  EXPECT_THAT([&] { Train(data); }, FailsWith<DataError>("every weight is zero"));
  data.weights[3] = -1;
  EXPECT_THAT([&] { Train(data); }, FailsWith<DataError>("row 4"));
}

TEST(Train, BalancesClasses) {
  const Dataset data = Blobs(600, 2, 2, 1, 1).Take(Where(600, [](std::size_t row) {
    return row % 2 == 0 || row < 60;
  }));
  const Dataset even = Blobs(400, 2, 2, 2, 1);
  EXPECT_GT(Accuracy(Train(data, {.balance_classes = true}).Predict(even.features), even),
            Accuracy(Train(data).Predict(even.features), even) + 0.05);
}

TEST(Train, HandlesFarMoreColumnsThanRows) {
  const Dataset test = Blobs(60, 1500, 3, 2, 30);
  EXPECT_GT(Accuracy(Train(Blobs(30, 1500, 3, 1, 30), {.folds = 3}).Predict(test.features), test),
            0.8);
}

TEST(Train, ReportsRisingProgressAndCanBeCancelled) {
  const Dataset data = Blobs(200, 3, 3, 1);
  std::vector<double> shares;
  Train(data, {}, {.progress = [&](double share) { shares.push_back(share); }});
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_GT(shares.back(), 0.8);
  std::atomic<int> polls = 0;
  EXPECT_THROW(Train(data, {}, {.cancelled = [&] { return ++polls > 100; }}), Cancelled);
}

TEST(Train, ThePaperPresetTunesEachPair) {
  TrainOptions options = TrainOptions::Paper();
  options.learners = {"knn", "tree", "lda"};
  const TrainSummary summary = Train(Blobs(160, 4, 4, 1, 1.5), options).summary();
  EXPECT_EQ(summary.method, Method::kOdoao);
  EXPECT_EQ(summary.members.front().settings, "");
  EXPECT_THAT(summary.pairs, testing::SizeIs(6));
}

}  // namespace
}  // namespace poolwise::test
