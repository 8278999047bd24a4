#include "base/sequence.h"
#include "poolwise/stream.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

using Kind = StreamEvent::Kind;

TEST(Stream, ReportsOneEventForEachChangeAndPredictsThroughIt) {
  const Dataset data = Runs({0, 6, 0}, 400);
  Stream stream(TwoStates());
  const StreamOutput output = stream.Process(data);
  ASSERT_THAT(Map(output.events, [](const StreamEvent& one) { return one.model; }),
              testing::ElementsAre("high", "low"));
  EXPECT_NEAR(output.events[0].row, 490, 10);
  EXPECT_EQ(output.models[700], "high");
  EXPECT_GT(Accuracy(output.predictions, data), 0.96);
}

TEST(Stream, SoundsOneAlarmForANewState) {
  const StreamOutput output = Stream(TwoStates()).Process(Runs({6, 40, 40}, 300));
  EXPECT_EQ(std::ranges::count(output.events, Kind::kNovel, &StreamEvent::kind), 1);
}

}  // namespace
}  // namespace poolwise::test
