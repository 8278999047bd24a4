#include <cmath>
#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// A linear SVM's margin says nothing of the odds, so only calibration can find them.
TEST(Calibration, RecoversALogisticLaw) {
  const auto chance = [](double x) { return 1 / (1 + std::exp(-6 * x)); };
  Random random(1);
  const Dataset data = LabelledBy(
      Noise(3000, 1, 1), [&](const auto& row) { return random.Uniform() < chance(row[0]); });
  const Model model = Train(data, {.method = Method::kOvo,
                                   .learners = {"linear_svm"},
                                   .grids = {{"linear_svm", {{"C", {1e-3}}}}}});
  for (const double x : {-0.3, 0.0, 0.3})
    EXPECT_NEAR(model.Predict(ToTable({{x}})).probabilities[0], chance(x), 0.05);
}

}  // namespace
}  // namespace poolwise::test
