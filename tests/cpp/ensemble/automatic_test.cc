#include <chrono>
#include "base/sequence.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

using testing::HasSubstr;

TEST(Train, AutoDropsMembersThatAddNothing) {
  const Rows rows = Noise(400, 2, 1);
  const Dataset rings(ToTable(rows), Labels(Map(rows, [](const auto& row) {
                        return std::string(std::hypot(row[0], row[1]) > 1.2 ? "out" : "in");
                      })));
  const TrainSummary summary = Train(rings, {.learners = {"svm", "lda"}}).summary();
  EXPECT_GT(summary.members[0].weight, 0.5);
  EXPECT_LT(summary.members[1].weight, 0.5);
  EXPECT_EQ(summary.pairs.front().learner, "svm");
}

TEST(Train, ReturnsAModelWhenThereIsNoTime) {
  const Dataset data = Blobs(200, 3, 2, 1);
  const Model model = Train(data, {.time_limit_seconds = 1e-9});
  EXPECT_THAT(model.summary().notes, testing::Contains(HasSubstr("svm was left out")));
  ExpectProper(model.Predict(data.features));
  EXPECT_GT(Accuracy(Train(data, {.time_limit_seconds = 1000}).Predict(data.features), data), 0.9);
}

}  // namespace
}  // namespace poolwise::test
