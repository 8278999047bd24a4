#include "ensemble/calibration.h"

#include <cmath>

#include "base/class_costs.h"
#include "simd/logistic.h"
#include "simd/points.h"

namespace poolwise {

Calibrator::Calibrator(const Problem& problem, BinaryTask task) {
  const Indices rows = problem.RowsOf(task);
  truths_.resize(simd::Padded(rows.size()));
  targets_ = weights_ = truths_;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Problem::Row& row = problem[rows[i]];
    truths_[i] = row.label == task.first ? 1 : 0;
    if (problem.regresses()) truths_[i] = row.target;
    weights_[i] = row.fold < problem.scored_folds() ? row.weight : 0;
    (row.label == task.first ? firsts_ : seconds_) += weights_[i];
  }
  if (problem.regresses()) {
    regression_.emplace(problem.metric());
    return;
  }
  const auto high = static_cast<float>((firsts_ + 1) / (firsts_ + 2));
  const auto low = static_cast<float>(1 / (seconds_ + 2));
  std::ranges::transform(truths_, targets_.begin(),
                         [&](float truth) { return truth > 0 ? high : low; });
  const ClassCosts costs(problem.metric(), std::array{firsts_, seconds_});
  log_cost_ratio_ = static_cast<float>(std::log(costs[0] / costs[1]));
  costs_ = weights_;
  for (std::size_t i = 0; i < rows.size(); ++i)
    costs_[i] *= static_cast<float>(costs[truths_[i] > 0 ? 0 : 1]);
}

// Newton's method with halving steps.
Sigmoid Calibrator::Solve(std::span<const float> scores) const {
  const Sigmoid prior{0, static_cast<float>(std::log((firsts_ + 1) / (seconds_ + 1)))};
  const auto measure = [&](Sigmoid sigmoid) {
    return simd::MeasureSigmoid(sigmoid.slope, sigmoid.offset, scores, targets_, weights_);
  };
  Sigmoid sigmoid = prior;
  simd::SigmoidFit fit = measure(sigmoid);
  for (int iteration = 0; iteration < 30; ++iteration) {
    const double by_slope_slope = fit.by_slope_slope * (1 + 1e-5) + 1e-20;
    const double determinant =
        by_slope_slope * fit.by_offset_offset - fit.by_slope_offset * fit.by_slope_offset;
    double slope_step =
        (fit.by_offset_offset * fit.by_slope - fit.by_slope_offset * fit.by_offset) / determinant;
    double offset_step =
        (by_slope_slope * fit.by_offset - fit.by_slope_offset * fit.by_slope) / determinant;
    const double gain = slope_step * fit.by_slope + offset_step * fit.by_offset;
    if (!(gain > 1e-4 * fit.loss)) break;
    for (int tries = 0; tries < 10; ++tries, slope_step /= 2, offset_step /= 2) {
      const Sigmoid next{static_cast<float>(sigmoid.slope - slope_step),
                         static_cast<float>(sigmoid.offset - offset_step)};
      if (const simd::SigmoidFit next_fit = measure(next); next_fit.loss < fit.loss) {
        sigmoid = next;
        fit = next_fit;
        break;
      }
    }
  }
  // Scores that point the wrong way are noise, and following them would learn the folds.
  return sigmoid.slope > 0 ? sigmoid : prior;
}

Validation Calibrator::Fit(std::span<const float> scores) const {
  Validation validation{.weight = firsts_ + seconds_};
  if (regression_) {
    for (std::size_t i = 0; i < scores.size(); ++i)
      validation.loss += weights_[i] * (*regression_)(scores[i] - truths_[i]);
    validation.errors = validation.loss;
    return validation;
  }
  if (firsts_ > 0 && seconds_ > 0) validation.sigmoid = Solve(scores);
  validation.loss =
      simd::MeasureSigmoid(validation.sigmoid.slope, validation.sigmoid.offset + log_cost_ratio_,
                           scores, truths_, costs_)
          .loss;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    validation.errors += (scores[i] > 0) != (truths_[i] > 0) ? costs_[i] : 0;
  }
  return validation;
}

}  // namespace poolwise
