#include "adapt/opinions.h"

#include <cmath>

#include "adapt/class_shares.h"
#include "adapt/log_odds.h"
#include "base/random.h"
#include "support.h"

namespace poolwise::test {
namespace {

// Two classes lie 4 apart in the first coordinate. The second is a flag.
LabelledPoints ShiftedClasses(const std::vector<double>& offsets, std::size_t rows_each) {
  Random random(rows_each);
  LabelledPoints data{.points = Points(offsets.size() * rows_each, 2), .classes = 2};
  for (std::size_t row = 0; row < data.points.rows(); ++row) {
    data.labels.push_back(row % 2);
    data.domains.push_back(row / rows_each);
    data.points[row][0] =
        static_cast<float>(random.Normal() + offsets[row / rows_each] + (row % 2 == 0 ? -2 : 2));
    data.points[row][1] = random.Uniform() < 0.5 ? 1 : -1;
  }
  return data;
}

double ShareRight(const Matrix<float>& scores, const Indices& labels) {
  const auto right =
      Where(labels.size(), [&](std::size_t row) { return ArgMax(scores[row]) == labels[row]; });
  return static_cast<double>(right.size()) / static_cast<double>(labels.size());
}

// These are the true probabilities for a domain with no offset and even classes.
Probabilities AsIfUnshifted(const Points& points) {
  Matrix<float> logits(points.rows(), 2);
  for (std::size_t row = 0; row < points.rows(); ++row) logits[row][1] = 4 * points[row][0];
  return Softmax(logits);
}

TEST(Aligner, UndoesAShiftAndLeavesFlagsAlone) {
  LabelledPoints history = ShiftedClasses({-3, 0, 3}, 400);
  const Aligner aligner(history, {0});
  const Points batch = ShiftedClasses({7}, 2000).points;
  const Alignment alignment = aligner.For(batch, std::vector{0.5, 0.5});
  EXPECT_NEAR(ColumnMeans(alignment.Apply(batch))[0], 0, 0.15);
  EXPECT_NEAR(alignment.scales[0], 1, 0.1);
  EXPECT_EQ(alignment.scales[1], 1);
  EXPECT_EQ(alignment.offsets[1], 0);
}

TEST(ClassShares, AreRecoveredFromProbabilitiesThatAssumeOthers) {
  const LabelledPoints even = ShiftedClasses({0}, 4000);
  const LabelledPoints skewed =
      even.Take(Where(4000, [](std::size_t row) { return row % 2 == 0 || row % 18 == 1; }));
  const std::vector usual = {0.5, 0.5};
  EXPECT_NEAR(LikeliestShares(AsIfUnshifted(skewed.points), usual)[1], 0.1, 0.01);
  const std::vector<double> factors = BalancingFactors(AsIfUnshifted(skewed.points), usual);
  EXPECT_GT(factors[1], 10 * factors[0]);
  EXPECT_NEAR(Divergence(std::vector{1.0, 0.0}, usual), std::log(2), 1e-12);
}

TEST(Opinions, FindTheClassesOfAShiftedBatch) {
  const Reference reference(ShiftedClasses({-2, -1, 0, 1, 2}, 200), {0});
  const LabelledPoints batch = ShiftedClasses({2}, 300);
  const Probabilities blended = AsIfUnshifted(batch.points);
  const Opinions opinions =
      BatchView(reference, batch.points, blended, blended).Of(batch.points, blended);
  EXPECT_LT(ShareRight(opinions.scores[Opinions::kBlend], batch.labels), 0.8);
  EXPECT_GT(ShareRight(opinions.scores[Opinions::kAlignedAsUsual], batch.labels), 0.95);
  EXPECT_GT(ShareRight(opinions.scores[Opinions::kClassMeans], batch.labels), 0.9);
}

TEST(NeighborVotes, LeaveOutARowAndItsCopies) {
  Points batch(9, 1);
  Probabilities guess(9, 2);
  for (std::size_t row = 0; row < 9; ++row) {
    batch[row][0] = row < 3 ? 50.0F : static_cast<float>(row);
    guess[row][row < 3 ? 1 : 0] = 1;
  }
  const NeighborVotes votes(batch, guess);
  EXPECT_THAT(votes.Twins(batch), testing::ElementsAre(0, 0, 0, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(votes.Vote(batch, votes.Twins(batch))[1][1], 0);
  const Points beside(1, 1, 51);
  EXPECT_GT(votes.Vote(beside, votes.Twins(beside))[0][1], 0.1);
}

TEST(LogOdds, RecoverTheWeightsThatMadeTheExamples) {
  Random random(1);
  const auto examples = Map(Iota(20'000), [&](std::size_t) {
    const double sign = random.Normal();
    return LogOdds::Example{{sign}, random.Uniform() < 1 / (1 + std::exp(1 - 2 * sign))};
  });
  EXPECT_THAT(LogOdds::Fit(examples, 1).weights,
              testing::Pointwise(testing::DoubleNear(0.1), {2.0, -1.0}));
  EXPECT_EQ(LogOdds::Fit({}, 1).Chance(std::vector{3.0}), 0.5);
}

}  // namespace
}  // namespace poolwise::test
