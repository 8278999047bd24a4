#include "base/sequence.h"
#include "poolwise/stream.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// The label changes every 30 rows and the rows say nothing, so only the latest labels can help.
TEST(Stream, FollowsTheLatestLabelsOnlyIfTheyComeInTime) {
  const Dataset data(
      ToTable(Noise(1500, 2, 1)),
      Labels(Map(Iota(1500), [](std::size_t row) { return std::to_string(row / 30 % 3); })));
  const auto accuracy = [&](std::size_t delay) {
    Stream stream(Pool(), {.learn = true, .label_delay = delay});
    stream.Process(Part(data, 0, 600));
    const Dataset rest = Part(data, 600, 1500);
    return Accuracy(stream.Process(rest).predictions, rest);
  };
  EXPECT_GT(accuracy(0), 0.65);
  EXPECT_NEAR(accuracy(30), 1.0 / 3, 0.08);  // following them then would always be wrong
}

}  // namespace
}  // namespace poolwise::test
