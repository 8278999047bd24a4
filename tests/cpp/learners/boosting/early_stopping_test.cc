#include "learners/boosting/early_stopping.h"

#include "base/random.h"
#include "scenarios.h"

namespace poolwise::test {
namespace {

// Half the squared error, which shows that boosting knows nothing of classes.
class SquaredError : public Loss {
 public:
  std::size_t outputs() const override { return 1; }
  std::vector<float> Prior(const BoostingRows& /*rows*/) const override { return {0}; }
  void Differentiate(const simd::ScoredRows& rows, MatrixView<float> derivatives) const override {
    for (std::size_t row = 0; row < derivatives.rows(); ++row) {
      derivatives[row][0] = rows.weights[row];
      derivatives[row][1] = rows.weights[row] * (rows.targets[row] - rows.scores[row][0]);
    }
  }
  double Total(const simd::ScoredRows& rows, float sharpness) const override {
    return Sum(Map(Iota(rows.scores.rows()), [&](std::size_t row) {
      return rows.weights[row] * std::pow(rows.targets[row] - sharpness * rows.scores[row][0], 2) /
             2;
    }));
  }
};

TEST(EarlyStopping, FitsAnyLossAndStopsWhenOnlyNoiseIsLeft) {
  constexpr std::size_t kRows = 6000;
  Random random(8);
  BinnedTable table({{21, false}, {21, false}}, kRows);
  const auto truth = [](const BinnedTable& own, std::size_t row) {
    return std::sin(own.codes[0][row] / 3.0);
  };
  std::vector<float> targets;
  for (std::size_t row = 0; row < kRows; ++row) {
    for (const std::size_t feature : {0, 1}) table.codes[feature][row] = 1 + random.Below(20);
    targets.push_back(static_cast<float>(truth(table, row) + random.Uniform() - 0.5));
  }
  const BoostingRows rows(table, targets, std::vector<float>(kRows, 1));
  const Holdout holdout{Where(kRows, [](std::size_t row) { return row % 5 > 0; }),
                        Where(kRows, [](std::size_t row) { return row % 5 == 0; })};
  const BoostingSettings settings = BoostingSettings::For(kRows, 1, Effort::kQuick);
  const Runtime runtime;
  const Context context(runtime);
  const StoppedBoosting stopped =
      BoostUntilStalled(rows, {&holdout, 1}, SquaredError(), settings, random, context);
  EXPECT_LT(stopped.rounds, settings.max_rounds / 2);

  Matrix<float> scores(kRows, 1);
  std::vector<std::uint8_t> leaves(rows.padded());
  for (const BoostedTree& tree :
       RefitLeaves(rows, stopped.trees[0], SquaredError(), settings, context))
    tree.AddTo(table.codes, 0, leaves, scores);
  const auto errors =
      Map(Iota(kRows), [&](std::size_t row) { return scores[row][0] - truth(table, row); });
  EXPECT_LT(std::sqrt(Dot(errors, errors) / kRows), 0.06);
}

}  // namespace
}  // namespace poolwise::test
