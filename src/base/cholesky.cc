#include "base/cholesky.h"

#include <Eigen/Cholesky>
#include <cmath>

#include "base/fail.h"

namespace poolwise {
namespace {

// Eigen stores by column, so it sees our lower triangle as an upper one.
template <typename Dense, typename Ours>
Eigen::Map<Dense> Transposed(Ours& matrix) {
  const auto size = static_cast<Eigen::Index>(matrix.rows());
  return {matrix.data(), size, size};
}

}  // namespace

Cholesky::Cholesky(const Matrix<double>& matrix, double ridge) {
  while (ridge > 0 && std::isfinite(ridge)) {
    factor_ = matrix;
    auto cells = Transposed<Eigen::MatrixXd>(factor_);
    cells.diagonal().array() += ridge;
    const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> in_place(cells);
    if (in_place.info() == Eigen::Success) return;
    ridge *= 10;
  }
  Fail<DataError>("the values are too large to compute with; let poolwise standardise them");
}

void Cholesky::Solve(std::span<double> vector) const {
  const Eigen::Map<Eigen::VectorXd> values(vector.data(), std::ssize(vector));
  const auto upper = Transposed<const Eigen::MatrixXd>(factor_);
  upper.transpose().triangularView<Eigen::Lower>().solveInPlace(values);
  upper.triangularView<Eigen::Upper>().solveInPlace(values);
}

double Cholesky::LogDeterminant() const {
  return 2 * Transposed<const Eigen::MatrixXd>(factor_).diagonal().array().log().sum();
}

Matrix<double> Cholesky::InverseFactor() const {
  Matrix<double> inverse(factor_.rows(), factor_.rows());
  auto cells = Transposed<Eigen::MatrixXd>(inverse);
  cells.setIdentity();
  Transposed<const Eigen::MatrixXd>(factor_).triangularView<Eigen::Upper>().solveInPlace(cells);
  return inverse;
}

}  // namespace poolwise
