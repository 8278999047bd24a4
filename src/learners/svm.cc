// The two support vector machines. They differ only in the kernel, and in what a fit leaves behind.
#include <cmath>

#include "learners/binary_learner.h"
#include "learners/kernel_machine.h"
#include "learners/linear.h"
#include "learners/svm_solver.h"

namespace poolwise {
namespace {

std::vector<double> PowersOfTwo(int first, int last, int step) {
  std::vector<double> powers;
  for (int exponent = first; exponent <= last; exponent += step)
    powers.push_back(std::exp2(exponent));
  return powers;
}

class GaussianSvm : public SvmSolver {
 public:
  using Shared = SharedDistances;
  using Part = KernelMachine::Expansion;

  GaussianSvm(const Job& job, const Shared& shared, const TaskRows& task)
      : SvmSolver(job, shared, task), task_(task) {}

  // A regression has epsilon between gamma and the cost.
  void Fit(const Setting& setting, std::size_t fold, bool warm) {
    gamma_ = static_cast<float>(setting[0]);
    Solve(gamma_, setting.size() > 2 ? static_cast<float>(setting[1]) : 0, setting.back(), fold,
          warm);
  }
  Part Take() const {
    Part part{gamma_, static_cast<float>(bias())};
    for (std::size_t i = 0; i < multipliers().size(); ++i) {
      if (multipliers()[i] == 0) continue;
      part.terms.emplace_back(task_.rows[i], static_cast<float>(multipliers()[i]));
    }
    return part;
  }
  static ScorerPtr Assemble(const Problem& problem, const std::vector<Part>& parts) {
    return std::make_shared<KernelMachine>(problem.x(), parts);
  }

 private:
  const TaskRows& task_;
  float gamma_ = 0;
};

class LinearSvm : public SvmSolver {
 public:
  using Shared = SharedDistances;
  using Part = LinearScorer::Plane;
  static constexpr auto Assemble = LinearScorer::Assemble;  // NOLINT(readability-identifier-naming)

  LinearSvm(const Job& job, const Shared& shared, const TaskRows& task)
      : SvmSolver(job, shared, task), x_(job.problem.x()), task_(task) {}

  void Fit(const Setting& setting, std::size_t fold, bool warm) {
    Solve(0, 0, setting[0], fold, warm);
  }
  // The multipliers sum to zero, so sum b (1 - |x - s|^2 / 2) = x . sum b s - sum b |s|^2 / 2.
  Part Take() const {
    std::vector<double> plane(x_.columns() + 1);
    plane.back() = bias();
    for (std::size_t i = 0; i < multipliers().size(); ++i) {
      if (multipliers()[i] == 0) continue;
      for (std::size_t k = 0; k < x_.columns(); ++k) {
        const double value = x_[task_.rows[i]][k];
        plane[k] += multipliers()[i] * value;
        plane.back() -= multipliers()[i] * value * value / 2;
      }
    }
    return {plane.begin(), plane.end()};
  }

 private:
  const Matrix<float>& x_;
  const TaskRows& task_;
};

}  // namespace

Learner SvmLearner(Task task) {
  // The paper's widths are sigma = 2^-5 .. 2^5, and gamma is 1 / (2 sigma^2).
  Learner learner = BinaryLearner<GaussianSvm>(
      "svm",
      {{"gamma", 1e-30, 1e30, false, PowersOfTwo(-4, 2, 2), PowersOfTwo(-4, 2, 1),
        PowersOfTwo(-11, 9, 2), [](const Problem& problem) { return 1 / problem.TotalVariance(); }},
       {"C", 1e-9, 1e9, false, PowersOfTwo(0, 9, 3), PowersOfTwo(0, 9, 3), PowersOfTwo(-3, 10, 1)}},
      /*keeps_rows=*/true);
  learner.slows_down = true;
  if (task == Task::kClassify) return learner;
  learner.parameters[0].automatic = PowersOfTwo(-2, 4, 2);
  learner.parameters[1].automatic = PowersOfTwo(-1, 5, 2);
  learner.parameters.insert(learner.parameters.begin() + 1, {"epsilon", 0, 10, false, {}, {0.1}});
  return learner;
}

Learner LinearSvmLearner() {
  return BinaryLearner<LinearSvm>(
      "linear_svm",
      {{"C", 1e-9, 1e9, false, {0.01, 0.1, 1, 10}, {0.1, 1}, PowersOfTwo(-3, 10, 1)}});
}

}  // namespace poolwise
