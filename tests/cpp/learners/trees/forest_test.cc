#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Trees, FindTwoColumnsAmongTwenty) {
  const Dataset test = Disc(500, 20, 2);
  for (const char* learner : {"extra_trees", "boosting"}) {
    const Model model = Train(Disc(800, 20, 1), {.learners = {learner}, .folds = 3});
    EXPECT_GT(Accuracy(model.Predict(test.features), test), 0.88) << learner;
  }
}

}  // namespace
}  // namespace poolwise::test
