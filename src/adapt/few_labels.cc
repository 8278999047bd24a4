#include "adapt/few_labels.h"

#include <array>
#include <cmath>
#include <limits>
#include <ranges>

#include "base/cholesky.h"

namespace poolwise {
namespace {

Matrix<float> Plus(Matrix<float> left, const Matrix<float>& right) {
  std::ranges::transform(left.cells(), right.cells(), left.data(), std::plus<>());
  return left;
}

// Returns the log of the determinant of I + W^(1/2) K W^(1/2), for a diagonal W of `curvatures`.
double LogDeterminant(const Matrix<float>& covariances, std::span<const double> curvatures) {
  // Where the trace is this small, it is near enough to the answer.
  constexpr double kSmallTrace = 0.05;
  double trace = 0;
  for (std::size_t i = 0; i < curvatures.size(); ++i) trace += curvatures[i] * covariances[i][i];
  if (trace < kSmallTrace) return trace;
  Matrix<double> scaled = Cast<double>(covariances);
  for (std::size_t i = 0; i < scaled.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) scaled[i][j] *= std::sqrt(curvatures[i] * curvatures[j]);
  }
  return Cholesky(scaled, 1).LogDeterminant();
}

// This is the most probable process under one prior, with Laplace's estimate of that prior's
// evidence.
struct Posterior {
  Posterior(const Matrix<float>& covariances, const Matrix<float>& logits, const Indices& labels,
            const Context& context)
      : coefficients(logits.columns(), logits.rows()) {
    // The softmax's curvature is at most 1/2 (Böhning 1992), so one matrix serves every step.
    constexpr int kSteps = 60;
    Matrix<double> bound = Cast<double>(covariances);
    for (double& cell : bound.cells()) cell /= 2;
    const Cholesky solver(bound, 1);
    Matrix<float> shifts(logits.rows(), logits.columns());
    Probabilities fitted = Softmax(logits);
    for (int step = 0; step < kSteps; ++step) {
      context.Check();
      for (std::size_t c = 0; c < logits.columns(); ++c) {
        std::vector<double> change = Map(Iota(labels.size()), [&](std::size_t i) -> double {
          return (labels[i] == c ? 1.0F : 0.0F) - fitted[i][c] - coefficients[c][i];
        });
        solver.Solve(change);
        for (std::size_t i = 0; i < labels.size(); ++i)
          coefficients[c][i] += static_cast<float>(change[i]);
      }
      shifts = DotProducts(covariances, coefficients);
      fitted = Softmax(Plus(logits, shifts));
    }
    for (std::size_t i = 0; i < labels.size(); ++i)
      log_evidence += std::log(fitted[i][labels[i]] + 1e-30);
    log_evidence -= Dot(shifts.Transposed().cells(), coefficients.cells()) / 2;
    // Classes are taken one at a time. Two classes have only one difference between them.
    const bool binary = logits.columns() == 2;
    for (std::size_t c = 0; c < (binary ? 1 : logits.columns()); ++c) {
      log_evidence -= LogDeterminant(covariances, Map(Iota(labels.size()),
                                                      [&](std::size_t i) {
                                                        return (binary ? 2.0 : 1.0) * fitted[i][c] *
                                                               (1 - fitted[i][c]);
                                                      })) /
                      2;
    }
  }

  Matrix<float> coefficients;
  double log_evidence = 0;
};

Matrix<float> Scaled(Matrix<float> matrix, double factor) {
  for (float& cell : matrix.cells()) cell *= static_cast<float>(factor);
  return matrix;
}

}  // namespace

BatchKernel::BatchKernel(const Points& sample) {
  constexpr float kRateAtMedian = 1.2F;
  constexpr float kSamePoint = 1e-4F;
  const Matrix<float> distances = SquaredDistances(sample, sample);
  std::vector<float> apart;
  std::ranges::copy_if(distances.cells(), std::back_inserter(apart),
                       [](float distance) { return distance > kSamePoint; });
  if (!apart.empty()) rate_ = kRateAtMedian / Quantile(apart, 0.5);
}

Matrix<float> BatchKernel::operator()(const Points& left, const Points& right) const {
  Matrix<float> kernel = Scaled(SquaredDistances(left, right), rate_);
  Decay(kernel);
  return kernel;
}

LabelCorrection::LabelCorrection(BatchKernel kernel, PredictedPoints known, const Indices& labels,
                                 const Context& context)
    : kernel_(kernel),
      known_(std::move(known)),
      coefficients_(known_.probabilities.columns(), labels.size()) {
  // The posteriors under these sizes are averaged. The smaller ones are a little more likely.
  constexpr std::array kSizes = {0.02, 0.15, 0.5, 1.5, 4.0};
  constexpr double kLeaning = 0.3;
  const Matrix<float> covariances = Covariances(known_);
  const Matrix<float> logits = FlooredLog(known_.probabilities);
  std::vector<Matrix<float>> coefficients(kSizes.size());
  std::vector<float> log_weights(kSizes.size());
  context.For(kSizes.size(), [&](std::size_t k) {
    const Posterior posterior(Scaled(covariances, kSizes.at(k)), logits, labels, context);
    coefficients[k] = Scaled(posterior.coefficients, kSizes.at(k));
    log_weights[k] = static_cast<float>(posterior.log_evidence - kLeaning * std::log(kSizes.at(k)));
  });
  for (std::size_t k = 0; k < kSizes.size(); ++k)
    coefficients_ = Plus(coefficients_, Scaled(coefficients[k], SoftmaxAt(log_weights, k)));
}

// A mistake may be shared by all rows, by near rows, by rows that are predicted alike, and above
// all by rows that are both.
Matrix<float> LabelCorrection::Covariances(const PredictedPoints& rows) const {
  constexpr float kAll = 0.3F;
  constexpr float kNear = 2;
  constexpr float kPredictedAlike = 1;
  constexpr float kBoth = 6;
  const auto roots = [](Probabilities probabilities) {
    for (float& cell : probabilities.cells()) cell = std::sqrt(cell);
    return probabilities;
  };
  Matrix<float> covariances = kernel_(rows.points, known_.points);
  std::ranges::transform(
      covariances.cells(),
      DotProducts(roots(rows.probabilities), roots(known_.probabilities)).cells(),
      covariances.data(), [](float near, float overlap) {
        const float alike = overlap * overlap * overlap * overlap;
        return kAll + kNear * near + (kPredictedAlike + kBoth * near) * alike;
      });
  return covariances;
}

Probabilities LabelCorrection::Apply(const PredictedPoints& rows) const {
  return Softmax(
      Plus(FlooredLog(rows.probabilities), DotProducts(Covariances(rows), coefficients_)));
}

ValueCorrection::ValueCorrection(BatchKernel kernel, Rows known, std::span<const double> errors,
                                 std::span<const double> variances)
    : kernel_(kernel),
      known_(std::move(known)),
      center_(Mean(known_.values)),
      coefficients_(errors.size()) {
  // The posteriors under each size of the process and of the noise are averaged, by their evidence.
  constexpr std::array kSizes = {0.001, 0.03, 0.15, 0.6, 3.0, 20.0};
  constexpr std::array kNoises = {0.1, 0.35, 1.0, 3.0};
  constexpr double kLeaning = 0.3;
  variance_ += Mean(Map(known_.values, [&](double value) { return std::pow(value - center_, 2); }));
  const Matrix<double> covariances = Covariances(known_);
  std::vector<std::vector<double>> solutions;
  std::vector<float> log_weights;
  for (const auto [size, noise] : std::views::cartesian_product(kSizes, kNoises)) {
    Matrix<double> total = covariances;
    for (std::size_t i = 0; i < errors.size(); ++i) total[i][i] += noise / size * variances[i];
    const Cholesky factors(total, 1e-6);
    std::vector<double>& solution = solutions.emplace_back(errors.begin(), errors.end());
    factors.Solve(solution);
    const double deviance = Dot(errors, solution) / size + factors.LogDeterminant() +
                            static_cast<double>(errors.size()) * std::log(size);
    log_weights.push_back(static_cast<float>(
        -deviance / 2 - kLeaning * (std::log(size) + std::abs(std::log(noise)))));
  }
  for (std::size_t k = 0; k < solutions.size(); ++k) {
    const double weight = SoftmaxAt(log_weights, k);
    for (std::size_t i = 0; i < errors.size(); ++i) coefficients_[i] += weight * solutions[k][i];
  }
}

// An error may be shared by all rows or by near ones, or grow with the value.
Matrix<double> ValueCorrection::Covariances(const Rows& rows) const {
  constexpr double kNear = 1;
  constexpr double kSlope = 0.5;
  Matrix<double> covariances = Cast<double>(kernel_(rows.points, known_.points));
  for (std::size_t row = 0; row < covariances.rows(); ++row) {
    for (std::size_t i = 0; i < covariances.columns(); ++i) {
      covariances[row][i] =
          1 + kNear * covariances[row][i] +
          kSlope * (rows.values[row] - center_) * (known_.values[i] - center_) / variance_;
    }
  }
  return covariances;
}

std::vector<double> ValueCorrection::Apply(const Rows& rows) const {
  const Matrix<double> covariances = Covariances(rows);
  return Map(Iota(covariances.rows()),
             [&](std::size_t row) { return Dot(covariances[row], coefficients_); });
}

Indices WorthLabelling(const BatchKernel& kernel, const Points& candidates,
                       std::vector<double> doubts, const Points& known, std::size_t count,
                       const Context& context) {
  const std::size_t size = candidates.rows();
  Normalize(doubts);
  const Matrix<float> alike = kernel(candidates, candidates);
  std::vector<double> wanted =
      Map(Iota(size), [&](std::size_t i) { return Dot(alike[i], doubts); });
  std::vector<double> covered(size);
  if (known.rows() > 0) {
    const Matrix<float> to_known = kernel(candidates, known);
    covered = Map(Iota(size), [&](std::size_t i) { return Sum(to_known[i]); });
  }
  Indices picks;
  while (picks.size() < std::min(count, size)) {
    context.Check();
    const auto labelled = static_cast<double>(known.rows() + picks.size() + 1);
    const std::size_t pick =
        ArgMax(Map(Iota(size), [&](std::size_t i) { return wanted[i] - covered[i] / labelled; }));
    picks.push_back(pick);
    wanted[pick] = -std::numeric_limits<double>::infinity();
    std::ranges::transform(covered, alike[pick], covered.begin(), std::plus<>());
  }
  return picks;
}

}  // namespace poolwise
