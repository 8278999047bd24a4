#include "stream/tracker.h"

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

TEST(Tracker, KeepsHalfOfALongTimelineOfEqualStretches) {
  Tracker tracker(1);
  for (std::size_t row = 0; row < 2001; ++row) {
    tracker.SeeLeader(row % 2 == 0 ? "a" : "b");
    tracker.CountRows(1);
  }
  const auto& timeline = tracker.summary().timeline;
  EXPECT_NEAR(static_cast<double>(timeline.size()), 1000, 2);
  EXPECT_EQ(std::ranges::adjacent_find(timeline, {}, &StreamSummary::Stretch::model),
            timeline.end());
}

}  // namespace
}  // namespace poolwise::test
