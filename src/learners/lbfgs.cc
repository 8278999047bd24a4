#include "learners/lbfgs.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/matrix.h"
#include "simd/products.h"

namespace poolwise {
namespace {

// The last few steps and the changes in the gradient that they caused.
class History {
 public:
  explicit History(std::size_t size) : steps_(kLength + 1, size), changes_(kLength + 1, size) {}

  // The rows to fill before `Keep`. They are spare, so a rejected step costs no history.
  std::span<float> step() { return steps_[Slot(count_)]; }
  std::span<float> change() { return changes_[Slot(count_)]; }
  void Keep() {
    const float curvature = simd::Dot(step(), change());
    const float squares = simd::Dot(change(), change());
    if (!(curvature > 1e-10F * squares && curvature > 1e-30F)) return;
    scale_ = curvature / squares;
    inverse_curvatures_[Slot(count_++)] = 1 / curvature;
  }
  bool empty() const { return count_ == 0; }

  // Multiplies by the estimate of the inverse Hessian.
  void Precondition(std::span<float> vector) const {
    std::array<float, kLength + 1> shares{};
    const std::size_t oldest = count_ - std::min(count_, kLength);
    for (std::size_t i = count_; i-- > oldest;) {
      shares[Slot(i)] = inverse_curvatures_[Slot(i)] * simd::Dot(steps_[Slot(i)], vector);
      simd::AddScaled(-shares[Slot(i)], changes_[Slot(i)], vector);
    }
    for (float& value : vector) value *= scale_;
    for (std::size_t i = oldest; i < count_; ++i) {
      const float back = inverse_curvatures_[Slot(i)] * simd::Dot(changes_[Slot(i)], vector);
      simd::AddScaled(shares[Slot(i)] - back, steps_[Slot(i)], vector);
    }
  }

 private:
  static constexpr std::size_t kLength = 7;
  static std::size_t Slot(std::size_t i) { return i % (kLength + 1); }

  Matrix<float> steps_;
  Matrix<float> changes_;
  std::array<float, kLength + 1> inverse_curvatures_{};
  std::size_t count_ = 0;
  float scale_ = 1;
};

}  // namespace

bool Minimize(const Objective& objective, MinimizeOptions options, std::span<float> point) {
  History history(point.size());
  AlignedVector<float> gradient(point.size());
  AlignedVector<float> next_gradient(point.size());
  AlignedVector<float> direction(point.size());
  AlignedVector<float> next(point.size());
  double value = objective(point, gradient);
  for (std::size_t iteration = 0; iteration < options.max_iterations; ++iteration) {
    const float norm = std::sqrt(simd::Dot(gradient, gradient));
    if (!(norm > options.gradient_norm)) return true;
    direction = gradient;
    history.Precondition(direction);
    const float descent = simd::Dot(gradient, direction);
    float length = history.empty() ? std::min(1.0F, 1 / norm) : 1;
    const double last_value = value;
    for (int tries = 0;; ++tries, length *= 0.4F) {
      if (tries == 20) return true;  // float can see no further descent
      std::ranges::copy(point, next.begin());
      simd::AddScaled(-length, direction, next);
      value = objective(next, next_gradient);
      if (value <= last_value - 1e-4 * length * descent + 1e-7 * last_value) break;
    }
    std::ranges::transform(next, point, history.step().begin(), std::minus<>());
    std::ranges::transform(next_gradient, gradient, history.change().begin(), std::minus<>());
    history.Keep();
    std::ranges::copy(next, point.begin());
    std::swap(gradient, next_gradient);
  }
  return false;
}

}  // namespace poolwise
