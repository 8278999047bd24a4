#include "learners/boosting/sampler.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(GradientSampler, KeepsSumsUnbiasedWithAFractionOfTheRows) {
  constexpr std::size_t kRows = 3 * kBoostingBlockRows;
  constexpr int kDraws = 200;
  Random random(7);
  Matrix<float> derivatives(kRows, 2);
  double hessian = 0;
  double gradient = 0;
  for (std::size_t row = 0; row < kRows; ++row) {
    // Small gradients are positive and large ones negative, so a wrong weight on either would show.
    const double size = std::pow(random.Uniform(), 6);
    hessian += derivatives[row][0] = static_cast<float>(size / 2);
    gradient += derivatives[row][1] = static_cast<float>(size < 0.2 ? size : -size);
  }
  GradientSampler sampler(kRows, 1, random);
  for (std::size_t block = 0; block < 3; ++block)
    sampler.Measure(block,
                    derivatives.Rows(block * kBoostingBlockRows, (block + 1) * kBoostingBlockRows));
  const Runtime runtime;
  double drawn_hessian = 0;
  double drawn_gradient = 0;
  for (int draw = 0; draw < kDraws; ++draw) {
    const auto [rows, gradients, scale] = sampler.Draw(derivatives, 0.2 * kRows, Context(runtime));
    ASSERT_LT(rows.size(), kRows / 5);
    for (const simd::SampledRow row : rows) {
      drawn_hessian += gradients[row.place].hessian / static_cast<double>(scale * kDraws);
      drawn_gradient += gradients[row.place].gradient / static_cast<double>(scale * kDraws);
    }
  }
  EXPECT_NEAR(drawn_hessian, hessian, 0.02 * hessian);
  EXPECT_NEAR(drawn_gradient, gradient, 0.02 * hessian);
}

}  // namespace
}  // namespace poolwise::test
