#include "poolwise/evaluate.h"
#include <chrono>
#include "base/sequence.h"
#include "support.h"

namespace poolwise::test {
namespace {

using testing::ElementsAre;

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
