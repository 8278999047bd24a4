#include <chrono>
#include <cmath>
#include "base/sequence.h"
#include "poolwise/evaluate.h"
#include "poolwise/names.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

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

}  // namespace
}  // namespace poolwise::test
