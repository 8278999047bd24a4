#pragma once

#include <vector>

#include "learners/problem.h"
#include "learners/scorer.h"

namespace poolwise {

// A hyperplane for each task: LDA, logistic regression and the linear SVM.
class LinearScorer : public Scorer {
 public:
  // A plane has the weights, followed by the bias.
  using Plane = std::vector<float>;

  static ScorerPtr Assemble(const Problem& problem, const std::vector<Plane>& planes);
  explicit LinearScorer(Matrix<float> planes) : planes_(std::move(planes)) {}
  LinearScorer(const Record& record, std::size_t dimension);

  std::size_t outputs() const override { return planes_.rows(); }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;

 private:
  Matrix<float> planes_;
};

}  // namespace poolwise
