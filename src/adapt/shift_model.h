// Describes how the classes move from one domain to the next.
#pragma once

#include <vector>

#include "adapt/dense.h"
#include "base/record.h"

namespace poolwise {

// In each domain, a class is taken to be Gaussian about the sum of three things: its usual mean, a
// shift that all the domain's classes share, and a drift of its own. The covariances of the shift
// and the drift are learned from the pool's domains.
//
// It works in the few directions along which those means vary most. They are scaled so that rows
// spread about their mean with unit variance, and turned so that the drifts are uncorrelated.
class ShiftModel {
 public:
  // Holds a guess at where a batch's classes lie. Each matrix has a row for each class.
  struct Guess {
    Points means;
    // A row that is wholly of a class pulls that class's mean this share of the way to itself.
    Matrix<float> pulls;
  };

  ShiftModel() = default;
  explicit ShiftModel(const LabelledPoints& data);
  ShiftModel(const Record& record, std::size_t classes, std::size_t width);
  Record Save() const;

  std::size_t width() const { return directions_.rows(); }
  Points Project(const Points& points) const { return DotProducts(points, directions_); }

  // These take points that have been projected.
  Guess Locate(const Points& batch, const Probabilities& classes) const;
  // Returns each row's probabilities if the classes were equally common. `own` has the weight that
  // each row had in `Locate`, which is taken out so that no row votes for itself.
  static Probabilities Likelihoods(const Points& points, const Guess& guess,
                                   const Probabilities& own);

 private:
  Matrix<float> directions_;
  Points means_;
  Matrix<double> shift_precision_;
  std::vector<double> drift_variances_;
};

}  // namespace poolwise
