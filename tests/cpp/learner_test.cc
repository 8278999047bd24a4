// The contract that every learner in the table must meet, and the pieces that combine them.
#include "learners/learner.h"

#include <map>

#include "ensemble/classifiers.h"
#include "ensemble/folds.h"
#include "learners/linear.h"
#include "model/parts.h"
#include "simd/probabilities.h"
#include "simd/target.h"
#include "support.h"

namespace poolwise::test {
namespace {

class EveryLearner : public testing::TestWithParam<std::string> {
 protected:
  static TrainOptions Options(Method method) {
    return {.method = method, .learners = {GetParam()}, .folds = 3};
  }
};
INSTANTIATE_TEST_SUITE_P(Learners, EveryLearner,
                         testing::ValuesIn(Map(Learners(), [](const Learner& one) {
                           return std::string(one.name);
                         })));

TEST_P(EveryLearner, LearnsOnEveryTargetAndSurvivesSaving) {
  const Dataset train = Blobs(120, 5, 3, 1, 4);
  const Dataset test = Blobs(90, 5, 3, 2, 4);
  for (const std::string& target : Targets()) {
    simd::LimitInstructionSet(target);
    for (const Method method : {Method::kOvo, Method::kOvr}) {
      const Model model = Train(train, Options(method));
      const Predictions predictions = model.Predict(test.features);
      EXPECT_GT(Accuracy(predictions, test), 0.9) << target;
      EXPECT_EQ(Model::Parse(model.Serialize()).Predict(test.features).probabilities,
                predictions.probabilities);
    }
  }
  simd::LimitInstructionSet("");
}

TEST_P(EveryLearner, FollowsTheWeights) {
  Dataset data = Blobs(200, 2, 2, 1, 1);
  const auto firsts = [&] {
    return std::ranges::count(
        Train(data, Options(Method::kOvo)).Predict(Blobs(200, 2, 2, 2, 1).features).labels, 0U);
  };
  const auto even = firsts();
  data.weights = Map(Iota(200), [](std::size_t row) { return row % 2 == 0 ? 8.0 : 1.0; });
  EXPECT_GT(firsts(), even + 25);
}

// Shared work and warm starts must give what a fit of that fold alone gives.
TEST_P(EveryLearner, ValidatesAsItFits) {
  const Runtime runtime;
  const Context context(runtime);
  const TrainOptions options = Options(Method::kOvo);
  const Training training(Blobs(90, 4, 3, 1, 1.5), options, context);
  const Problem& problem = training.problem();
  const Learner& learner = *FindLearner(GetParam());
  const std::vector<Setting> settings = SettingsFor(learner, options, problem);
  std::atomic<std::size_t> unconverged = 0;
  const Job job{problem, context, unconverged};
  for (const Duel duel : {Duel{0, 2}, Duel{1, Duel::kRest}}) {
    Matrix<float> validated(settings.size(), simd::Padded(problem.size()));
    learner.validate(job, {&duel, 1}, settings, [&](std::size_t, std::size_t s, auto scores) {
      std::ranges::copy(scores, validated[s].begin());
    });
    const auto assignments =
        Map(settings, [&](const Setting& setting) { return Assignment{duel, setting}; });
    const Indices own = problem.RowsOf(duel);
    ScoreOutOfFold(problem, learner.fit(job, assignments, Iota(3)), context,
                   [&](auto rows, const Matrix<float>& scores) {
                     for (std::size_t i = 0; i < rows.size() * settings.size(); ++i) {
                       const std::size_t place = IndexOf(own, rows[i % rows.size()]);
                       const float expected = scores[i / rows.size()][i % rows.size()];
                       if (place < own.size()) {
                         EXPECT_NEAR(validated[i / rows.size()][place], expected,
                                     0.03 * (1 + std::abs(expected)));
                       }
                     }
                   });
  }
}

TEST(Coupling, RecoversConsistentProbabilities) {
  const std::vector<float> truth = {0.5F, 0.02F, 0.3F, 0.18F};
  const std::vector<Duel> pairs = AllPairs(truth.size());
  Matrix<float> wins(pairs.size(), simd::kGroup);
  for (std::size_t i = 0; i < pairs.size(); ++i)
    std::ranges::fill(wins[i],
                      truth[pairs[i].first] / (truth[pairs[i].first] + truth[pairs[i].second]));
  Matrix<float> classes(truth.size(), simd::kGroup);
  simd::CouplePairs(wins, classes);
  for (std::size_t c = 0; c < truth.size(); ++c) EXPECT_NEAR(classes[c][5], truth[c], 1e-5);
}

// Each duel's constant probability that its first class wins.
Panel::Member Constant(const std::vector<float>& wins) {
  Matrix<float> planes(wins.size(), 2);
  for (std::size_t i = 0; i < wins.size(); ++i) planes[i][1] = std::log(wins[i] / (1 - wins[i]));
  return Panel::Member::Whole(std::make_shared<LinearScorer>(planes),
                              std::vector<Trial>(wins.size(), {{1, 0}}));
}

std::size_t Winner(const Panel& panel) {
  const Matrix<float> row(1, 1);
  return ArgMax(panel.Score(Block(row)).Transposed()[0]);
}

TEST(Coupling, BreaksACycleByConfidence) {
  // 0 beats 1, 1 beats 2 and 2 beats 0; one of the wins is clear.
  EXPECT_EQ(Winner(Panel(3, false, {Constant({0.9F, 0.45F, 0.55F})})), 0);
  EXPECT_EQ(Winner(Panel(3, false, {Constant({0.55F, 0.45F, 0.9F})})), 1);
  EXPECT_EQ(Winner(Panel(3, false, {Constant({0.55F, 0.1F, 0.55F})})), 2);
}

TEST(Vote, GoesToTheMajorityAndThenToConfidence) {
  EXPECT_EQ(Winner(Panel(2, false, {Constant({0.99F}), Constant({0.45F}), Constant({0.45F})})), 1);
  EXPECT_EQ(Winner(Panel(2, false, {Constant({0.99F}), Constant({0.45F})})), 0);
}

TEST(Folds, KeepGroupsWholeAndSpreadClasses) {
  const Indices labels = Map(Iota(300), [](std::size_t row) { return row / 3 % 4; });
  const Indices groups = Map(Iota(300), [](std::size_t row) { return row / 3; });
  const Indices folds = AssignFolds(labels, groups, 5, Random(1));
  std::map<std::pair<std::size_t, std::size_t>, int> counts;
  for (std::size_t row = 0; row < 300; ++row) {
    EXPECT_EQ(folds[row], folds[row / 3 * 3]);
    ++counts[{folds[row], labels[row]}];
  }
  EXPECT_THAT(counts,
              testing::AllOf(testing::SizeIs(20), testing::Each(testing::Pair(testing::_, 15))));
}

TEST(Folds, GroupCopiesButNotChanceMatches) {
  const Dataset copies =
      Blobs(50, 3, 2, 1).Take(Map(Iota(150), [](std::size_t row) { return row % 50; }));
  EXPECT_EQ(CountGroups(GroupRows(copies)), 50);
  Rows bits = Noise(150, 3, 1);
  for (auto& row : bits)
    std::ranges::transform(row, row.begin(), [](double value) { return value > 0 ? 1 : 0; });
  EXPECT_EQ(CountGroups(GroupRows(Dataset(ToTable(bits)))), 150);
}

}  // namespace
}  // namespace poolwise::test
