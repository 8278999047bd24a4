#include "features/linear_scores.h"
#include <Eigen/Dense>
#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

class LinearScoresOn : public OnEachTarget {};
INSTANTIATE_TEST_SUITE_P(Targets, LinearScoresOn, testing::ValuesIn(Targets()));

// Returns the mean of the five folds' exact machines, found by Newton's method in the primal.
Eigen::VectorXd ExactMachines(const Eigen::MatrixXd& x, const FoldedLabels& labels, double cost) {
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(x.cols());
  for (std::size_t fold = 0; fold < 5; ++fold) {
    Eigen::VectorXd weights = Eigen::VectorXd::Zero(x.cols());
    for (int step = 0; step < 30; ++step) {
      Eigen::MatrixXd normal = Eigen::MatrixXd::Identity(x.cols(), x.cols()) / (2 * cost);
      Eigen::VectorXd right = Eigen::VectorXd::Zero(x.cols());
      for (Eigen::Index row = 0; row < x.rows(); ++row) {
        const double sign = labels.labels[row] == labels.ScoredClasses(1).front() ? 1 : -1;
        if (std::cmp_equal(labels.folds[row] / 2, fold) || sign * x.row(row).dot(weights) >= 1)
          continue;
        normal += x.row(row).transpose() * x.row(row);
        right += sign * x.row(row).transpose();
      }
      weights = normal.llt().solve(right);
    }
    mean += weights / 5;
  }
  return mean;
}

TEST_P(LinearScoresOn, AgreeWithExactMachines) {
  constexpr int kFeatures = 30;
  const Rows rows = Noise(400, kFeatures, 3);
  const Indices labels =
      Map(rows, [](const auto& row) -> std::size_t { return row[0] - row[1] > 0.4; });
  Eigen::MatrixXd x = Eigen::MatrixXd::Constant(400, kFeatures + 1, 0.5);
  for (int row = 0; row < x.rows(); ++row)
    x.row(row).head(kFeatures) =
        Eigen::Map<const Eigen::VectorXd>(rows[row].data(), kFeatures).normalized();
  const std::vector<float> weights(400, 1);
  const FoldedLabels folded(labels, weights, Iota(400), nullptr, Random(0));
  // Each entry comes in two halves, as a piece that two words share does.
  const auto read = [&](std::size_t row, std::vector<VectorEntry>& entries) {
    for (std::uint32_t k = 0; k < 2 * kFeatures; ++k)
      entries.push_back({k / 2, static_cast<float>(x(static_cast<int>(row), k / 2) / 2)});
  };
  const Runtime runtime;
  const LinearScores scores = FitLinearScores({kFeatures, read}, folded, Context(runtime));
  ASSERT_EQ(scores.weights.rows(), 2);
  for (std::size_t k = 0; k < 2; ++k) {
    Eigen::VectorXd own =
        Eigen::Map<const Eigen::VectorXf>(scores.weights[k].data(), kFeatures + 1).cast<double>();
    own[kFeatures] *= 2;
    const auto gap = [&](double cost) {
      const Eigen::VectorXd exact = ExactMachines(x, folded, cost);
      return (own - exact).norm() / exact.norm();
    };
    EXPECT_LT(std::min(gap(1), gap(0.05)), 0.1);
  }
}

}  // namespace
}  // namespace poolwise::test
