#include "learners/svm_solver.h"

#include <algorithm>

#include "simd/svm_steps.h"

namespace poolwise {
namespace {

constexpr float kTolerance = 1e-3F;  // LIBSVM's
constexpr float kBarrier = 1e30F;

}  // namespace

SvmSolver::SvmSolver(const Job& job, const SharedDistances& distances, const DuelRows& duel)
    : job_(job),
      duel_(duel),
      kernel_(job, distances, duel),
      residuals_(duel.targets.size()),
      rise_barriers_(residuals_.size(), -kBarrier),
      fall_barriers_(residuals_.size(), kBarrier),
      scores_(residuals_.size()) {}

void SvmSolver::Restart(std::size_t fold) {
  weights_ = duel_.TrainingWeights(job_.problem, fold);
  multipliers_.assign(duel_.rows.size(), 0);
  for (std::size_t row = 0; row < residuals_.size(); ++row) residuals_[row] = Sign(row);
}

// Scales the whole solution by the best factor up to `most`: an exact line search that needs no
// kernel row. Where most multipliers are at their bounds, it saves most of the iterations.
void SvmSolver::Stretch(double most) {
  double linear = 0;
  double quadratic = 0;
  for (std::size_t row = 0; row < multipliers_.size(); ++row) {
    linear += multipliers_[row] * Sign(row);
    quadratic += multipliers_[row] * (Sign(row) - residuals_[row]);
  }
  if (linear < std::sqrt(most) * quadratic) return;  // a small stretch only unsettles the free ones
  const double factor = quadratic > 0 ? std::min(linear / quadratic, most) : most;
  for (std::size_t row = 0; row < multipliers_.size(); ++row) {
    multipliers_[row] = std::clamp(multipliers_[row] * factor, Lower(row), Upper(row));
    residuals_[row] = static_cast<float>(Sign(row) - factor * (Sign(row) - residuals_[row]));
  }
}

void SvmSolver::SetBarriers(std::size_t row) {
  rise_barriers_[row] = multipliers_[row] < Upper(row) ? 0 : -kBarrier;
  fall_barriers_[row] = multipliers_[row] > Lower(row) ? 0 : kBarrier;
}

void SvmSolver::Solve(float gamma, double cost, std::size_t fold, bool warm) {
  kernel_.SetGamma(gamma);
  const double last_cost = std::exchange(cost_, cost);
  warm ? Stretch(cost / last_cost) : Restart(fold);
  for (std::size_t row = 0; row < multipliers_.size(); ++row) SetBarriers(row);

  const std::size_t most_iterations = 200'000 + 100 * multipliers_.size();
  simd::Choice rising =
      simd::StepAndChooseFirst(0, scores_.data(), scores_.data(), rise_barriers_, residuals_);
  for (std::size_t iteration = 0;; ++iteration) {
    if (iteration % 512 == 0) job_.context.Check();
    const std::size_t i = rising.row;
    const float* row_i = kernel_.Row(i);
    const auto [j, lowest] = simd::ChooseSecond(rising.value, row_i, fall_barriers_, residuals_);
    if (iteration == most_iterations) ++job_.unconverged;
    if (!(rising.value - lowest >= kTolerance) || iteration == most_iterations) {
      SetBias((rising.value + lowest) / 2.0);
      return;
    }
    const double curvature = std::max(2 * (1.0 - row_i[j]), 1e-12);
    const double room_i = Upper(i) - multipliers_[i];
    const double room_j = multipliers_[j] - Lower(j);
    const double step = std::min({(rising.value - residuals_[j]) / curvature, room_i, room_j});
    multipliers_[i] = step == room_i ? Upper(i) : multipliers_[i] + step;
    multipliers_[j] = step == room_j ? Lower(j) : multipliers_[j] - step;
    SetBarriers(i);
    SetBarriers(j);
    rising = simd::StepAndChooseFirst(static_cast<float>(step), row_i, kernel_.Row(j),
                                      rise_barriers_, residuals_);
  }
}

// At the optimum every free multiplier's residual is the bias.
void SvmSolver::SetBias(double fallback) {
  double sum = 0;
  double count = 0;
  for (std::size_t row = 0; row < multipliers_.size(); ++row) {
    const double free = rise_barriers_[row] == fall_barriers_[row] ? 1 : 0;
    sum += free * residuals_[row];
    count += free;
  }
  bias_ = count > 0 ? sum / count : fallback;
}

std::span<const float> SvmSolver::Scores() {
  const auto bias = static_cast<float>(bias_);
  for (std::size_t row = 0; row < scores_.size(); ++row) {
    scores_[row] = Sign(row) - residuals_[row] + bias;
  }
  return scores_;
}

}  // namespace poolwise
