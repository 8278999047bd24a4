// These are the operations on small dense matrices that the corrections share.
#pragma once

#include <span>
#include <vector>

#include "base/eigenvectors.h"
#include "base/matrix.h"
#include "base/sequence.h"

namespace poolwise {

// Each has a row for each row of a table. Its columns are coordinates, or classes.
using Points = Matrix<float>;
using Probabilities = Matrix<float>;

// Rows whose classes and domains are known. Both are numbered from 0.
struct LabelledPoints {
  std::size_t size() const { return labels.size(); }
  LabelledPoints Take(const Indices& rows) const;
  // Lists the rows of each domain that has any.
  std::vector<Indices> RowsByDomain() const;
  // Gives each row a probability of 1 for its own class.
  Probabilities OneHot() const;

  Points points;
  Indices labels;
  Indices domains;
  std::size_t classes = 0;
};

// Entry (i, j) of each result is for row i of `left` and row j of `right`. It is the same to the
// last bit whichever other rows `left` has.
Matrix<float> DotProducts(MatrixView<const float> left, MatrixView<const float> right);
Matrix<float> SquaredDistances(MatrixView<const float> left, MatrixView<const float> right);
// Returns the squared distance from each of `points` to the nearest of `others`, leaving out
// any that are nearer than `least`. It is infinite if none is left.
std::vector<float> NearestSquaredDistances(const Points& points, const Points& others,
                                           float least = 0);
// Expresses the first `count` eigenvectors, which are in terms of `directions`, in the coordinates.
Matrix<float> Turned(const Matrix<float>& directions, const Eigenvectors& eigen, std::size_t count);

// Returns the mean over the rows of x x', which is the covariance if the rows are centred.
Matrix<double> SecondMoments(const Points& points);
std::vector<double> ColumnMeans(const Matrix<float>& matrix);
// Returns a row for each class, with the mean of `points` under that class's column of `weights`.
Points ClassMeans(const Points& points, const Probabilities& weights);
// Subtracts from each point the row of `centers` that `picks` gives for it.
Points Residuals(Points points, const Points& centers, const Indices& picks);

// Replaces each cell x, which is not negative, by exp(-x).
void Decay(Matrix<float>& matrix);
Probabilities Softmax(Matrix<float> logits);
// Returns log(p + 0.003). The floor keeps one mistaken certainty from outvoting all else.
Matrix<float> FlooredLog(Probabilities probabilities);

template <typename To, typename From>
Matrix<To> Cast(const Matrix<From>& matrix) {
  Matrix<To> result(matrix.rows(), matrix.columns());
  std::ranges::transform(matrix.cells(), result.data(),
                         [](From value) { return static_cast<To>(value); });
  return result;
}

}  // namespace poolwise
