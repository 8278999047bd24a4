#include "ensemble/classifiers.h"
#include "learners/learner.h"
#include "learners/linear.h"
#include "model/parts.h"
#include "simd/probabilities.h"
#include "support.h"

namespace poolwise::test {
namespace {

// Each task's constant probability that its first class wins.
BinaryEnsemble::Member Constant(const std::vector<float>& wins) {
  Matrix<float> planes(wins.size(), 2);
  for (std::size_t i = 0; i < wins.size(); ++i) planes[i][1] = std::log(wins[i] / (1 - wins[i]));
  return BinaryEnsemble::Member::Whole(std::make_shared<LinearScorer>(planes),
                                       std::vector<Validation>(wins.size(), {{1, 0}}));
}

std::size_t Winner(const BinaryEnsemble& ensemble) {
  const Matrix<float> row(1, 1);
  return ArgMax(ensemble.Score(Block(row)).Transposed()[0]);
}

TEST(Coupling, RecoversConsistentProbabilities) {
  const std::vector<float> truth = {0.5F, 0.02F, 0.3F, 0.18F};
  const std::vector<BinaryTask> pairs = AllPairs(truth.size());
  Matrix<float> wins(pairs.size(), simd::kGroup);
  for (std::size_t i = 0; i < pairs.size(); ++i)
    std::ranges::fill(wins[i],
                      truth[pairs[i].first] / (truth[pairs[i].first] + truth[pairs[i].second]));
  Matrix<float> classes(truth.size(), simd::kGroup);
  simd::CouplePairs(wins, classes);
  for (std::size_t c = 0; c < truth.size(); ++c) EXPECT_NEAR(classes[c][5], truth[c], 1e-5);
}

TEST(Coupling, BreaksACycleByConfidence) {
  // 0 beats 1, 1 beats 2 and 2 beats 0; one of the wins is clear.
  EXPECT_EQ(Winner(BinaryEnsemble(3, false, {Constant({0.9F, 0.45F, 0.55F})})), 0);
  EXPECT_EQ(Winner(BinaryEnsemble(3, false, {Constant({0.55F, 0.45F, 0.9F})})), 1);
  EXPECT_EQ(Winner(BinaryEnsemble(3, false, {Constant({0.55F, 0.1F, 0.55F})})), 2);
}

TEST(Vote, GoesToTheMajorityAndThenToConfidence) {
  EXPECT_EQ(
      Winner(BinaryEnsemble(2, false, {Constant({0.99F}), Constant({0.45F}), Constant({0.45F})})),
      1);
  EXPECT_EQ(Winner(BinaryEnsemble(2, false, {Constant({0.99F}), Constant({0.45F})})), 0);
}

}  // namespace
}  // namespace poolwise::test
