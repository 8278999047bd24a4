// What boosting minimises, and the rows that it learns from.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "base/regression_loss.h"
#include "features/binned_table.h"
#include "simd/gradients.h"

namespace poolwise {

struct BoostingRows {
  // Pads the targets and weights as the table's codes are padded.
  BoostingRows(BinnedTable table, std::vector<float> targets, std::vector<float> weights);
  BoostingRows Take(std::span<const std::size_t> rows) const;

  std::size_t size() const { return table.rows; }
  std::size_t padded() const { return weights.size(); }

  BinnedTable table;
  std::vector<float> targets;
  std::vector<float> weights;  // They are 1 on average, and zero in the padding.
};

// A twice differentiable loss of a row's scores. simd/gradients.h describes the layouts.
class Loss {
 public:
  virtual ~Loss() = default;

  // The number of scores that a row has.
  virtual std::size_t outputs() const = 0;
  // The constant scores that suit the rows best.
  virtual std::vector<float> Prior(const BoostingRows& rows) const = 0;
  virtual void Differentiate(const simd::ScoredRows& rows, MatrixView<float> derivatives) const = 0;
  // The weighted sum of the loss, with the scores multiplied by `sharpness`.
  virtual double Total(const simd::ScoredRows& rows, float sharpness) const = 0;
};

// The log loss of a softmax, whose targets are the numbers of the classes. Two classes have one
// score, which is the log-odds of the second.
class LogLoss : public Loss {
 public:
  explicit LogLoss(std::size_t classes) : classes_(classes) {}

  std::size_t outputs() const override { return classes_ == 2 ? 1 : classes_; }
  std::vector<float> Prior(const BoostingRows& rows) const override;
  void Differentiate(const simd::ScoredRows& rows, MatrixView<float> derivatives) const override {
    simd::DifferentiateLogLoss(rows, classes_, derivatives);
  }
  double Total(const simd::ScoredRows& rows, float sharpness) const override {
    return simd::SumLogLoss(rows, classes_, sharpness);
  }

 private:
  std::size_t classes_;
};

// Boosting's settings assume the curvature of the log loss at even odds, so a regression's loss is
// scaled to have that too.
class HuberLoss : public Loss {
 public:
  explicit HuberLoss(RegressionLoss loss) : loss_(loss) {}

  std::size_t outputs() const override { return 1; }
  std::vector<float> Prior(const BoostingRows& rows) const override;
  void Differentiate(const simd::ScoredRows& rows, MatrixView<float> derivatives) const override;
  double Total(const simd::ScoredRows& rows, float sharpness) const override;

 private:
  static constexpr float kScale = 0.25F;

  RegressionLoss loss_;
};

}  // namespace poolwise
