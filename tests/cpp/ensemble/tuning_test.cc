#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Tuning, TakesTheSettingThatValidatesBest) {
  const Model model = Train(
      Disc(200, 2, 1),
      {.method = Method::kOvo, .grids = {{"svm", {{"gamma", {1e-5, 0.5, 1e5}}, {"C", {1}}}}}});
  EXPECT_THAT(model.summary().members.front().settings, testing::HasSubstr("gamma=0.5"));
}

}  // namespace
}  // namespace poolwise::test
