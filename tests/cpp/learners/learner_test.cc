#include "learners/learner.h"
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
  for (const BinaryTask task : {BinaryTask{0, 2}, BinaryTask{1, BinaryTask::kRest}}) {
    Matrix<float> validated(settings.size(), simd::Padded(problem.size()));
    learner.validate(job, {&task, 1}, settings, [&](std::size_t, std::size_t s, auto scores) {
      std::ranges::copy(scores, validated[s].begin());
    });
    const auto assignments =
        Map(settings, [&](const Setting& setting) { return Assignment{task, setting}; });
    const Indices own = problem.RowsOf(task);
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

}  // namespace
}  // namespace poolwise::test
