#include "learners/boosting/loss.h"

#include <cmath>

#include "base/sequence.h"

namespace poolwise {

BoostingRows::BoostingRows(BinnedTable table, std::vector<float> targets,
                           std::vector<float> weights)
    : table(std::move(table)), targets(std::move(targets)), weights(std::move(weights)) {
  this->targets.resize(this->table.codes.columns());
  this->weights.resize(this->table.codes.columns());
}

BoostingRows BoostingRows::Take(std::span<const std::size_t> rows) const {
  return {table.Take(rows), Gather(targets, rows), Gather(weights, rows)};
}

std::vector<float> LogLoss::Prior(const BoostingRows& rows) const {
  std::vector<double> shares(classes_);
  for (std::size_t row = 0; row < rows.size(); ++row)
    shares[static_cast<std::size_t>(rows.targets[row])] += rows.weights[row];
  Normalize(shares);
  if (classes_ == 2) return {static_cast<float>(std::log(shares[1] / shares[0]))};
  return Map(shares, [](double share) { return static_cast<float>(std::log(share)); });
}

std::vector<float> HuberLoss::Prior(const BoostingRows& rows) const {
  return {static_cast<float>(Dot(rows.targets, rows.weights) / Sum(rows.weights))};
}

void HuberLoss::Differentiate(const simd::ScoredRows& rows, MatrixView<float> derivatives) const {
  const auto [scores, targets, weights] = rows;
  const RegressionLoss loss = loss_;
  float* pairs = derivatives.data();
  for (std::size_t row = 0; row < scores.rows(); ++row) {
    const float error = targets[row] - scores.data()[row];
    const float weight = kScale * weights[row];
    pairs[2 * row] = weight * loss.Curvature(error);
    pairs[2 * row + 1] = weight * loss.Slope(error);
  }
}

double HuberLoss::Total(const simd::ScoredRows& rows, float sharpness) const {
  double total = 0;
  for (std::size_t row = 0; row < rows.scores.rows(); ++row)
    total += rows.weights[row] * loss_(rows.targets[row] - sharpness * rows.scores.data()[row]);
  return kScale * total;
}

}  // namespace poolwise
