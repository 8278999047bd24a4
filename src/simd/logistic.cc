#include "simd/logistic.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/logistic.cc"
#include <hwy/foreach_target.h>

#include "simd/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace poolwise::simd::HWY_NAMESPACE {

// Sums leave float after this many rows.
constexpr std::size_t kRowsInFloat = 1024;

double LogLossAndSlopes(std::span<const float> log_odds, std::span<const float> targets,
                        std::span<const float> weights, std::span<float> slopes) {
  double total = 0;
  for (std::size_t i = 0; i < log_odds.size();) {
    Vector loss = All(0);
    for (const std::size_t end = std::min(log_odds.size(), i + kRowsInFloat); i < end;
         i += kLanes) {
      const Vector x = Read(&log_odds[i]);
      const Vector target = Read(&targets[i]);
      const Vector weight = Read(&weights[i]);
      loss = hn::MulAdd(weight, LogLoss(x, target), loss);
      Write(hn::Mul(weight, hn::Sub(Sigmoid(x), target)), &slopes[i]);
    }
    total += Total(loss);
  }
  return total;
}

SigmoidFit MeasureSigmoid(float slope, float offset, std::span<const float> scores,
                          std::span<const float> targets, std::span<const float> weights) {
  SigmoidFit fit{};
  for (std::size_t i = 0; i < scores.size();) {
    Vector loss = All(0);
    Vector by_slope = loss;
    Vector by_offset = loss;
    Vector by_slope_slope = loss;
    Vector by_slope_offset = loss;
    Vector by_offset_offset = loss;
    for (const std::size_t end = std::min(scores.size(), i + kRowsInFloat); i < end; i += kLanes) {
      const Vector score = Read(&scores[i]);
      const Vector target = Read(&targets[i]);
      const Vector weight = Read(&weights[i]);
      const Vector x = hn::MulAdd(All(slope), score, All(offset));
      const Vector probability = Sigmoid(x);
      const Vector error = hn::Mul(weight, hn::Sub(probability, target));
      const Vector spread = hn::Mul(weight, hn::NegMulAdd(probability, probability, probability));
      loss = hn::MulAdd(weight, LogLoss(x, target), loss);
      by_slope = hn::MulAdd(error, score, by_slope);
      by_offset = hn::Add(error, by_offset);
      by_slope_slope = hn::MulAdd(hn::Mul(spread, score), score, by_slope_slope);
      by_slope_offset = hn::MulAdd(spread, score, by_slope_offset);
      by_offset_offset = hn::Add(spread, by_offset_offset);
    }
    fit.loss += Total(loss);
    fit.by_slope += Total(by_slope);
    fit.by_offset += Total(by_offset);
    fit.by_slope_slope += Total(by_slope_slope);
    fit.by_slope_offset += Total(by_slope_offset);
    fit.by_offset_offset += Total(by_offset_offset);
  }
  return fit;
}

void ApplySigmoid(float slope, float offset, std::span<float> scores) {
  for (std::size_t i = 0; i < scores.size(); i += kLanes) {
    Write(Sigmoid(hn::MulAdd(All(slope), Read(&scores[i]), All(offset))), &scores[i]);
  }
}

void ActivateAndSum(std::span<const float> output, MatrixView<float> hidden,
                    std::span<float> log_odds) {
  for (std::size_t i = 0; i < log_odds.size(); i += kLanes) {
    Vector sum = All(output[hidden.rows()]);
    for (std::size_t unit = 0; unit < hidden.rows(); ++unit) {
      const Vector activation = HyperbolicTangent(Read(&hidden[unit][i]));
      Write(activation, &hidden[unit][i]);
      sum = hn::MulAdd(All(output[unit]), activation, sum);
    }
    Write(sum, &log_odds[i]);
  }
}

void Backpropagate(std::span<const float> output, std::span<const float> slopes,
                   MatrixView<float> hidden, std::span<float> output_gradient) {
  for (std::size_t unit = 0; unit < hidden.rows(); ++unit) {
    const Vector weight = All(output[unit]);
    Vector gradient = All(0);
    for (std::size_t i = 0; i < slopes.size(); i += kLanes) {
      const Vector activation = Read(&hidden[unit][i]);
      const Vector slope = Read(&slopes[i]);
      gradient = hn::MulAdd(slope, activation, gradient);
      const Vector steepness = hn::NegMulAdd(activation, activation, All(1));
      Write(hn::Mul(hn::Mul(slope, weight), steepness), &hidden[unit][i]);
    }
    output_gradient[unit] = Total(gradient);
  }
  Vector bias = All(0);
  for (std::size_t i = 0; i < slopes.size(); i += kLanes) bias = hn::Add(bias, Read(&slopes[i]));
  output_gradient[hidden.rows()] = Total(bias);
}

}  // namespace poolwise::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace poolwise::simd {

HWY_EXPORT(LogLossAndSlopes);
double LogLossAndSlopes(std::span<const float> log_odds, std::span<const float> targets,
                        std::span<const float> weights, std::span<float> slopes) {
  return HWY_DYNAMIC_DISPATCH(LogLossAndSlopes)(log_odds, targets, weights, slopes);
}

HWY_EXPORT(MeasureSigmoid);
SigmoidFit MeasureSigmoid(float slope, float offset, std::span<const float> scores,
                          std::span<const float> targets, std::span<const float> weights) {
  return HWY_DYNAMIC_DISPATCH(MeasureSigmoid)(slope, offset, scores, targets, weights);
}

HWY_EXPORT(ApplySigmoid);
void ApplySigmoid(float slope, float offset, std::span<float> scores) {
  HWY_DYNAMIC_DISPATCH(ApplySigmoid)(slope, offset, scores);
}

HWY_EXPORT(ActivateAndSum);
void ActivateAndSum(std::span<const float> output, MatrixView<float> hidden,
                    std::span<float> log_odds) {
  HWY_DYNAMIC_DISPATCH(ActivateAndSum)(output, hidden, log_odds);
}

HWY_EXPORT(Backpropagate);
void Backpropagate(std::span<const float> output, std::span<const float> slopes,
                   MatrixView<float> hidden, std::span<float> output_gradient) {
  HWY_DYNAMIC_DISPATCH(Backpropagate)(output, slopes, hidden, output_gradient);
}

}  // namespace poolwise::simd
#endif
