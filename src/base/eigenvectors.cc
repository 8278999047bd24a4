#include "base/eigenvectors.h"

#include <Eigen/Eigenvalues>

namespace poolwise {

Eigenvectors::Eigenvectors(const Matrix<double>& symmetric)
    : values(symmetric.rows()), vectors(symmetric.rows(), symmetric.rows()) {
  const auto size = static_cast<Eigen::Index>(symmetric.rows());
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(Eigen::Map<const Eigen::MatrixXd>(symmetric.data(), size, size)));
  // Eigen gives the smallest value first, and its columns are our rows.
  Eigen::Map<Eigen::VectorXd>(values.data(), size) = solver.eigenvalues().reverse();
  Eigen::Map<Eigen::MatrixXd>(vectors.data(), size, size) =
      solver.eigenvectors().rowwise().reverse();
}

}  // namespace poolwise
