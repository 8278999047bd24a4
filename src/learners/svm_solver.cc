#include "learners/svm_solver.h"

#include <algorithm>

#include "simd/products.h"

namespace poolwise {
namespace {

constexpr float kTolerance = 1e-3F;  // LIBSVM uses the same.
// A fit with a fold held out only compares settings and calibrates. If it is slow to converge, it
// settles for less, which halves its time.
constexpr std::size_t kSlowSteps = 1500;
constexpr float kHeldOutTolerance = 0.03F;
// A step costs time in proportion to the rows, and late steps move few of them. So past its first
// steps, a large problem is solved a working set at a time.
constexpr std::size_t kFirstSteps = 512;
constexpr std::size_t kWorkingRows = 384;

}  // namespace

SvmSolver::SvmSolver(const Job& job, const SharedDistances& distances, const TaskRows& task)
    : job_(job),
      task_(task),
      regresses_(job.problem.regresses()),
      kernel_(job, distances, task),
      dual_(task.rows.size(), 0),
      scores_(task.targets.size()) {}

void SvmSolver::Restart(std::size_t fold) {
  weights_ = task_.TrainingWeights(job_.problem, fold);
  std::ranges::fill(dual_.multipliers, 0);
  for (std::size_t row = 0; row < dual_.residuals.size(); ++row) dual_.residuals[row] = Goal(row);
}

// Scales the whole solution by the best factor up to `max_factor`. This exact line search needs no
// kernel row, and saves most of the iterations where most multipliers are at their bounds.
void SvmSolver::Stretch(double max_factor) {
  double linear = 0;
  double quadratic = 0;
  for (std::size_t row = 0; row < dual_.size(); ++row) {
    linear += dual_.multipliers[row] * Goal(row) - dual_.epsilon * std::abs(dual_.multipliers[row]);
    quadratic += dual_.multipliers[row] * (Goal(row) - dual_.residuals[row]);
  }
  // A small stretch would only unsettle the free multipliers.
  if (linear < std::sqrt(max_factor) * quadratic) return;
  const double factor = quadratic > 0 ? std::min(linear / quadratic, max_factor) : max_factor;
  for (std::size_t row = 0; row < dual_.size(); ++row) {
    dual_.multipliers[row] *= factor;
    dual_.residuals[row] =
        static_cast<float>(Goal(row) - factor * (Goal(row) - dual_.residuals[row]));
  }
}

void SvmSolver::Solve(float gamma, float epsilon, double cost, std::size_t fold, bool warm) {
  dual_.epsilon = epsilon;
  kernel_.SetGamma(gamma);
  const double last_cost = std::exchange(cost_, cost);
  warm ? Stretch(cost / last_cost) : Restart(fold);
  for (std::size_t row = 0; row < dual_.size(); ++row) {
    dual_.upper[row] = cost * weights_[row] * (regresses_ ? 1 : task_.targets[row]);
    dual_.lower[row] = cost * weights_[row] * (regresses_ ? -1 : task_.targets[row] - 1);
    dual_.multipliers[row] = std::clamp(dual_.multipliers[row], dual_.lower[row], dual_.upper[row]);
    dual_.SetBarriers(row);
  }

  const bool large = dual_.size() > 2 * kWorkingRows;
  Indices working_set;
  std::size_t allowed = kFirstSteps;
  const std::size_t max_steps = 200'000 + 100 * dual_.size();
  for (std::size_t left = max_steps;;) {
    job_.context.Check();
    const bool rough = fold != kNoFold && max_steps - left > kSlowSteps;
    const float tolerance = rough ? kHeldOutTolerance : kTolerance;
    std::size_t steps = allowed = std::min(allowed, left);
    const SvmDual::Extremes extremes =
        dual_.Optimize([&](std::size_t row) { return kernel_.Row(row); }, tolerance, steps);
    const bool solved = !(extremes.gap() >= tolerance);
    left -= allowed;
    if (solved || left == 0) {
      if (!solved) ++job_.unconverged;
      SetBias((extremes.highest + extremes.lowest) / 2.0);
      return;
    }
    if (!large) continue;
    working_set = ChooseWorkingSet(working_set);
    steps = allowed = std::min(40 * kWorkingRows, left);
    OptimizePart(working_set, std::max(extremes.gap() / 32, tolerance / 2), steps);
    left -= allowed - steps;
    allowed = 1;
  }
}

// Picks the last set's free multipliers, and then those that most want to rise and to fall (Wen and
// others, ThunderSVM, 2018).
Indices SvmSolver::ChooseWorkingSet(const Indices& last) const {
  Indices rows;
  for (const std::size_t row : last) {
    if (dual_.IsFree(row)) rows.push_back(row);
  }
  if (rows.size() > kWorkingRows / 2) rows.erase(rows.begin(), rows.end() - kWorkingRows / 2);
  std::vector<bool> taken(dual_.size());
  for (const std::size_t row : rows) taken[row] = true;
  std::vector<std::pair<float, std::uint32_t>> claims(dual_.size());
  for (const bool rising : {true, false}) {
    const AlignedVector<float>& barriers = rising ? dual_.rise_barriers : dual_.fall_barriers;
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < dual_.size(); ++row) {
      const float slope = dual_.residuals[row] + barriers[row];
      claims[count] = {rising ? -slope : slope, row};
      count += static_cast<std::size_t>(std::abs(barriers[row]) < SvmDual::kBarrier) &
               static_cast<std::size_t>(!taken[row]);
    }
    const std::size_t room = std::min(count, (kWorkingRows - rows.size()) / (rising ? 2 : 1));
    std::nth_element(claims.data(), claims.data() + room, claims.data() + count,
                     [](auto a, auto b) { return a.first < b.first; });
    for (const auto& [residual, row] : std::span(claims).first(room)) {
      rows.push_back(row);
      taken[row] = true;
    }
  }
  return rows;
}

void SvmSolver::OptimizePart(const Indices& rows, float tolerance, std::size_t& steps) {
  SvmDual part(rows.size(), dual_.epsilon);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    part.multipliers[k] = dual_.multipliers[rows[k]];
    part.lower[k] = dual_.lower[rows[k]];
    part.upper[k] = dual_.upper[rows[k]];
    part.residuals[k] = dual_.residuals[rows[k]];
    part.SetBarriers(k);
  }
  part_kernel_.resize(kWorkingRows * kWorkingRows);
  std::vector<bool> gathered(rows.size());
  const auto kernel = [&](std::size_t k) {
    float* own = &part_kernel_[k * kWorkingRows];
    if (!gathered[k]) {
      const float* whole = kernel_.Row(rows[k]);
      std::ranges::transform(rows, own, [=](std::size_t row) { return whole[row]; });
      gathered[k] = true;
    }
    return own;
  };
  part.Optimize(kernel, tolerance, steps);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::size_t row = rows[k];
    const double fall =
        std::exchange(dual_.multipliers[row], part.multipliers[k]) - part.multipliers[k];
    if (fall == 0) continue;
    dual_.SetBarriers(row);
    simd::AddScaled(static_cast<float>(fall), {kernel_.Row(row), dual_.residuals.size()},
                    dual_.residuals);
  }
}

// At the optimum every free multiplier's residual, with its barrier, is the bias.
void SvmSolver::SetBias(double fallback) {
  double sum = 0;
  double count = 0;
  for (std::size_t row = 0; row < dual_.size(); ++row) {
    const double free = dual_.IsFree(row) ? 1 : 0;
    sum += free * (dual_.residuals[row] + dual_.rise_barriers[row]);
    count += free;
  }
  bias_ = count > 0 ? sum / count : fallback;
}

std::span<const float> SvmSolver::Scores() {
  const auto bias = static_cast<float>(bias_);
  for (std::size_t row = 0; row < scores_.size(); ++row) {
    scores_[row] = Goal(row) - dual_.residuals[row] + bias;
  }
  return scores_;
}

}  // namespace poolwise
