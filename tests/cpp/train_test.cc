#include <chrono>
#include <cmath>

#include "base/sequence.h"
#include "poolwise/evaluate.h"
#include "poolwise/names.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class EveryMethod : public testing::TestWithParam<Method> {
 protected:
  static TrainOptions Options() { return {.method = GetParam(), .folds = 3}; }
  static Dataset Labelled(const std::vector<std::string>& labels) {
    return Dataset(ToTable(Noise(labels.size(), 2, 1)), Labels(labels));
  }
};
INSTANTIATE_TEST_SUITE_P(Methods, EveryMethod,
                         testing::Values(Method::kAuto, Method::kOdoao, Method::kDoao,
                                         Method::kVote, Method::kOvo, Method::kOvr),
                         [](const auto& info) { return std::string(NameOf(info.param)); });

void ExpectProper(const Predictions& predictions) {
  for (std::size_t row = 0; row < predictions.rows(); ++row) {
    EXPECT_NEAR(Sum(predictions.probabilities_of(row)), 1, 1e-12);
    EXPECT_GE(std::ranges::min(predictions.probabilities_of(row)), 0);
    EXPECT_EQ(predictions.labels[row], ArgMax(predictions.probabilities_of(row)));
  }
}

TEST_P(EveryMethod, GivesOneAccurateModelAtAnyThreadCount) {
  const Dataset train = Blobs(120, 4, 4, 1, 4);
  const Dataset test = Blobs(100, 4, 4, 2, 4);
  const Model model = Train(train, Options(), {.threads = 1});
  EXPECT_EQ(model.Serialize(), Train(train, Options(), {.threads = 2}).Serialize());
  const Predictions predictions = model.Predict(test.features);
  EXPECT_GT(Accuracy(predictions, test), 0.92);
  EXPECT_EQ(Model::Parse(model.Serialize()).Predict(test.features).probabilities,
            predictions.probabilities);
  EXPECT_THAT(model.Predict(test.features.Slice(77, 78)).probabilities,
              testing::ElementsAreArray(predictions.probabilities_of(77)));
  ExpectProper(predictions);
  ExpectProper(model.Predict(ToTable({{1e300, -1e300, NAN, 0}, {NAN, NAN, NAN, NAN}})));
}

TEST_P(EveryMethod, KeepsEveryClassOfTinySets) {
  const std::vector<std::vector<std::string>> cases = {
      {"a", "b"}, {"a", "b", "c"}, {"a", "a", "a", "b", "b", "b", "b", "c"}};
  for (const auto& labels : cases) {
    const Dataset data = Labelled(labels);
    const Predictions predictions = Train(data, Options()).Predict(data.features);
    EXPECT_EQ(predictions.classes.back(), labels.back());
    ExpectProper(predictions);
  }
  const Dataset constant(ToTable(Rows(6, {1, 2})), Labels({"a", "b", "b", "b", "b", "a"}));
  ExpectProper(Train(constant, Options()).Predict(constant.features));
}

// Were a copy on the other side of a split, the model would be sure of itself on new rows.
TEST_P(EveryMethod, LearnsNothingFromRandomLabelsEvenOnCopiedRows) {
  const Dataset copies =
      Blobs(60, 3, 2, 1, 0).Take(Map(Iota(180), [](std::size_t row) { return row % 60; }));
  const MethodScore score = Evaluate(copies, {Options(), 3}).scores.front();
  EXPECT_NEAR(score.accuracy, 0.5, 0.17);
  EXPECT_LT(score.log_loss, 1.2);
}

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

TEST(Train, RefusesARegressionTarget) {
  const Table table = ToTable(Noise(300, 2, 1));
  EXPECT_THAT([&] { Train(Dataset(table, table.columns()[0])); },
              FailsWith<DataError>("looks like a regression target"));
}

TEST(Train, RefusesBadOptionsBeforeAnyWork) {
  const std::vector<std::pair<TrainOptions, std::string>> cases = {
      {{.learners = {"forest"}}, "unknown learner"},
      {{.method = Method::kOvo, .learners = {"svm", "knn"}}, "one learner"},
      {{.method = Method::kVote, .learners = {"boosting"}}, "only the method auto"},
      {{.meta = "knn"}, "meta-classifier"},
      {{.grids = {{"svm", {{"C", {-1}}}}}}, "C of svm is -1"},
      {{.grids = {{"knn", {{"k", {1.5}}}}}}, "whole number"},
      {{.grids = {{"svm", {{"cost", {1}}}}}}, "it has gamma, C"},
      {{.folds = 1}, "folds is 1"},
      {{.time_limit_seconds = 0}, "time limit"}};
  for (const auto& one : cases)
    EXPECT_THAT([&] { Train(Dataset(Table()), one.first); }, FailsWith<OptionError>(one.second));
}

TEST(Train, HandlesFarMoreColumnsThanRows) {
  const Dataset test = Blobs(60, 1500, 3, 2, 30);
  EXPECT_GT(Accuracy(Train(Blobs(30, 1500, 3, 1, 30), {.folds = 3}).Predict(test.features), test),
            0.8);
}

TEST(Train, AutoDropsMembersThatAddNothing) {
  const Rows rows = Noise(400, 2, 1);
  const Dataset rings(ToTable(rows), Labels(Map(rows, [](const auto& row) {
                        return std::string(std::hypot(row[0], row[1]) > 1.2 ? "out" : "in");
                      })));
  const TrainSummary summary = Train(rings, {.learners = {"svm", "lda"}}).summary();
  EXPECT_GT(summary.members[0].weight, 0.5);
  EXPECT_LT(summary.members[1].weight, 0.5);
  EXPECT_EQ(summary.pairs.front().learner, "svm");
}

TEST(Train, ReturnsAModelWhenThereIsNoTime) {
  const Dataset data = Blobs(200, 3, 2, 1);
  const Model model = Train(data, {.time_limit_seconds = 1e-9});
  EXPECT_THAT(model.summary().notes, testing::Contains(HasSubstr("svm was left out")));
  ExpectProper(model.Predict(data.features));
  EXPECT_GT(Accuracy(Train(data, {.time_limit_seconds = 1000}).Predict(data.features), data), 0.9);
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

TEST(Evaluate, ComparesEveryMethodAndCountsEveryRow) {
  const Dataset data = Blobs(90, 3, 3, 1, 2);
  const TrainOptions doao{.method = Method::kDoao, .learners = {"lda", "knn"}};
  const Evaluation all = Evaluate(data, {doao, 3, true});
  EXPECT_THAT(Map(all.scores, [](const MethodScore& one) { return one.method; }),
              testing::UnorderedElementsAre("auto", "doao", "vote", "ovo lda", "ovo knn", "ovr lda",
                                            "odoao svm", "odoao mlp", "odoao tree"));
  const MethodScore alone = Evaluate(data, {doao, 3}).scores.front();
  EXPECT_NEAR(std::ranges::find(all.scores, "doao", &MethodScore::method)->log_loss, alone.log_loss,
              1e-6);
  EXPECT_THAT(Map(alone.confusion, [](const auto& row) { return Sum(row); }),
              ElementsAre(30, 30, 30));
  EXPECT_DOUBLE_EQ(
      alone.accuracy,
      static_cast<double>(alone.confusion[0][0] + alone.confusion[1][1] + alone.confusion[2][2]) /
          90);
}

}  // namespace
}  // namespace poolwise::test
