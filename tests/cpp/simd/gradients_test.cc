#include "simd/gradients.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

TEST(Gradients, MatchTheSoftmaxInDoublePrecision) {
  constexpr std::size_t kRows = 64;
  Random random(4);
  for (const std::size_t classes : {2, 3, 4, 5, 8, 9, 16, 17, 40}) {
    const std::size_t outputs = classes == 2 ? 1 : classes;
    Matrix<float> scores(kRows, simd::ScoreWidth(outputs));
    std::vector<float> targets(kRows);
    std::vector<float> weights(kRows);
    for (std::size_t row = 0; row < kRows; ++row) {
      for (float& score : scores[row].first(outputs))
        score = static_cast<float>(8 * random.Uniform() - 9);
      targets[row] = static_cast<float>(random.Below(classes));
      weights[row] = static_cast<float>(random.Below(3));
    }
    Matrix<float> derivatives(kRows, 2 * scores.columns());
    const simd::ScoredRows rows{scores, targets.data(), weights.data()};
    simd::DifferentiateLogLoss(rows, classes, derivatives);

    const auto softmax = [&](std::size_t row, double sharpness) {
      std::vector<double> powers(classes - outputs, 1);
      for (const float score : scores[row].first(outputs))
        powers.push_back(std::exp(sharpness * score));
      Normalize(powers);
      return powers;
    };
    double loss = 0;
    for (std::size_t row = 0; row < kRows; ++row) {
      const auto label = static_cast<std::size_t>(targets[row]);
      loss -= weights[row] * std::log(softmax(row, 1.5)[label]);
      for (std::size_t k = 0; k < outputs; ++k) {
        const double p = softmax(row, 1)[classes - outputs + k];
        const double truth = classes - outputs + k == label ? 1 : 0;
        ASSERT_NEAR(derivatives[row][2 * k], weights[row] * p * (1 - p), 1e-5) << classes;
        ASSERT_NEAR(derivatives[row][2 * k + 1], weights[row] * (truth - p), 1e-5) << classes;
      }
      EXPECT_THAT(derivatives[row].subspan(2 * outputs), testing::Each(0));
    }
    EXPECT_NEAR(simd::SumLogLoss(rows, classes, 1.5), loss, 1e-5 * loss) << classes;
  }
}

}  // namespace
}  // namespace poolwise::test
