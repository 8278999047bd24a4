// Uses a few labelled rows of a batch to correct the predictions for the rest, without retraining,
// and picks the rows whose labels would help most.
#pragma once

#include <vector>

#include "adapt/dense.h"
#include "base/context.h"

namespace poolwise {

// Holds some rows of a batch with what the pool predicts for them.
struct PredictedPoints {
  PredictedPoints Take(const Indices& rows) const {
    return {points.Take(rows), probabilities.Take(rows)};
  }

  Points points;
  Probabilities probabilities;
};

// Says how alike two rows of one batch are, by a Gaussian kernel whose width suits that batch.
class BatchKernel {
 public:
  explicit BatchKernel(const Points& sample);
  Matrix<float> operator()(const Points& left, const Points& right) const;

 private:
  float rate_ = 1;
};

// Adds a Gaussian process to each class's log probability (Rasmussen and Williams 2006, section
// 3.5). Its size is judged by how much the labels surprise the pool, so labels that agree with the
// pool, or that differ from it only as often as it expects, change little.
class LabelCorrection {
 public:
  LabelCorrection(BatchKernel kernel, PredictedPoints known, const Indices& labels,
                  const Context& context);

  Probabilities Apply(const PredictedPoints& rows) const;

 private:
  Matrix<float> Covariances(const PredictedPoints& rows) const;

  BatchKernel kernel_;
  PredictedPoints known_;
  Matrix<float> coefficients_;  // It has a row for each class, and a column for each known row.
};

// Adds a Gaussian process to a regression's values. As in `LabelCorrection`, its size is judged by
// how much the known targets surprise the pool.
class ValueCorrection {
 public:
  // Values are in any one unit in which errors are about 1.
  struct Rows {
    Points points;
    std::vector<double> values;
  };

  // `errors` are the targets less the values, and `variances` what their squares were expected to
  // be.
  ValueCorrection(BatchKernel kernel, Rows known, std::span<const double> errors,
                  std::span<const double> variances);

  // Returns what to add to each row's value.
  std::vector<double> Apply(const Rows& rows) const;

 private:
  Matrix<double> Covariances(const Rows& rows) const;

  BatchKernel kernel_;
  Rows known_;
  double center_;  // These two are the mean and the variance of the known rows' values.
  double variance_ = 1;
  std::vector<double> coefficients_;
};

// Picks `count` of the candidates by kernel herding (Chen, Welling and Smola 2010), so that
// together with the `known` rows they stand for the candidates, weighted by the pool's `doubts`.
// The best is first.
Indices WorthLabelling(const BatchKernel& kernel, const Points& candidates,
                       std::vector<double> doubts, const Points& known, std::size_t count,
                       const Context& context);

}  // namespace poolwise
