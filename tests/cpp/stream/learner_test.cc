#include "base/sequence.h"
#include "poolwise/stream.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Stream, LearnsNothingWhileThePoolFits) {
  const Pool pool = TwoStates();
  Stream(pool, {.learn = true}).Process(Runs({0, 6}, 400));
  EXPECT_EQ(pool.Info().models.size(), 2);
}

TEST(Stream, LearnsAChangeOfRuleAndRemovesOnlyItsOwnModels) {
  const Dataset data = Runs({0, 0, 0}, 500, 1);
  const Pool pool = TwoStates();
  Stream stream(pool, {.learn = true, .max_models = 1});
  stream.Process(Part(data, 0, 1000));
  const Dataset last = Part(data, 1000, 1500);
  EXPECT_GT(Accuracy(stream.Process(last).predictions, last), 0.95);
  EXPECT_GT(stream.summary().models_added, 0);
  EXPECT_THAT(Map(pool.Info().models, [](const MemberInfo& one) { return one.name; }),
              testing::ElementsAre("high", testing::StartsWith("learned"), "low"));
}

TEST(Stream, UsesNoLabelBeforeItIsDue) {
  const StreamOutput output =
      Stream(Pool(), {.learn = true, .label_delay = 200}).Process(Runs({0}, 300));
  EXPECT_EQ(output.models[209], "");
  EXPECT_NE(output.models[210], "");
}

}  // namespace
}  // namespace poolwise::test
