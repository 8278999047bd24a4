// What each fit must achieve on data whose law is known.
#include <cmath>

#include "base/random.h"
#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

template <typename Rule>
Dataset LabelledBy(const Rows& rows, Rule rule) {
  return Dataset(
      ToTable(rows),
      Labels(Map(rows, [&](const auto& row) { return std::string(rule(row) ? "a" : "b"); })));
}

Dataset Disc(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  return LabelledBy(Noise(rows, columns, seed),
                    [](const auto& row) { return std::hypot(row[0], row[1]) < 1.2; });
}

TEST(Trees, FindTwoColumnsAmongTwenty) {
  const Dataset test = Disc(500, 20, 2);
  for (const char* learner : {"extra_trees", "boosting"}) {
    const Model model = Train(Disc(800, 20, 1), {.learners = {learner}, .folds = 3});
    EXPECT_GT(Accuracy(model.Predict(test.features), test), 0.88) << learner;
  }
}

TEST(Tuning, TakesTheSettingThatValidatesBest) {
  const Model model = Train(
      Disc(200, 2, 1),
      {.method = Method::kOvo, .grids = {{"svm", {{"gamma", {1e-5, 0.5, 1e5}}, {"C", {1}}}}}});
  EXPECT_THAT(model.summary().members.front().settings, testing::HasSubstr("gamma=0.5"));
}

// Classes N(1, 1) and N(-1, 1) in the shares 4 to 1 have the log odds 2x + log 4.
TEST(Discriminant, GivesTheLogOddsOfTwoGaussians) {
  Rows rows = Noise(4000, 1, 1, 1);
  std::ranges::copy(Noise(1000, 1, 2, -1), std::back_inserter(rows));
  const Dataset data(
      ToTable(rows),
      Labels(Map(Iota(5000), [](std::size_t row) { return std::string(row < 4000 ? "a" : "b"); })));
  const Model model = Train(data, {.method = Method::kOvo, .learners = {"lda"}});
  EXPECT_THAT(model.PairScores(ToTable({{-1}, {0}, {1}})),
              testing::Pointwise(testing::DoubleNear(0.2),
                                 {std::log(4) - 2, std::log(4), std::log(4) + 2}));
}

TEST(Network, IsFlattenedByDecay) {
  const auto rise = [](double decay) {
    const TrainOptions options{
        .method = Method::kOvo, .learners = {"mlp"}, .grids = {{"mlp", {{"decay", {decay}}}}}};
    const auto scores = Train(Disc(200, 2, 1), options).PairScores(ToTable({{0, 0}, {2, 0}}));
    return scores[0] - scores[1];
  };
  EXPECT_GT(rise(0.03), 4);
  EXPECT_NEAR(rise(1000), 0, 0.1);
}

// A linear SVM's margin says nothing of the odds, so only calibration can find them.
TEST(Calibration, RecoversALogisticLaw) {
  const auto chance = [](double x) { return 1 / (1 + std::exp(-6 * x)); };
  Random random(1);
  const Dataset data = LabelledBy(
      Noise(3000, 1, 1), [&](const auto& row) { return random.Uniform() < chance(row[0]); });
  const Model model = Train(data, {.method = Method::kOvo,
                                   .learners = {"linear_svm"},
                                   .grids = {{"linear_svm", {{"C", {1e-3}}}}}});
  for (const double x : {-0.3, 0.0, 0.3})
    EXPECT_NEAR(model.Predict(ToTable({{x}})).probabilities[0], chance(x), 0.05);
}

}  // namespace
}  // namespace poolwise::test
