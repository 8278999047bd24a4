#include "adapt/dense.h"

#include <cmath>

#include "base/random.h"
#include "support.h"

namespace poolwise::test {
namespace {

Points RandomPoints(std::size_t rows, std::size_t columns, std::uint64_t seed) {
  Random random(seed);
  Points points(rows, columns);
  for (float& cell : points.cells()) cell = static_cast<float>(random.Normal());
  return points;
}

TEST(Dense, AgreesWithPlainLoopsAtRaggedSizes) {
  for (const std::size_t rows : {1, 7, 33, 300}) {
    const Points left = RandomPoints(rows, 5, 1);
    const Points right = RandomPoints(rows + 2, 5, 2);
    const Matrix<float> products = DotProducts(left, right);
    const std::vector<float> nearest = NearestSquaredDistances(left, right);
    const Probabilities soft = Softmax(left);
    const auto wide = [](std::span<const float> point) {
      return std::vector<double>(point.begin(), point.end());
    };
    for (std::size_t i = 0; i < rows; ++i) {
      double least = INFINITY;
      for (std::size_t j = 0; j < right.rows(); ++j) {
        EXPECT_NEAR(products[i][j], Dot(left[i], right[j]), 1e-5);
        least = std::min(least, SquaredDistance(wide(left[i]), wide(right[j])));
      }
      EXPECT_NEAR(nearest[i], least, 1e-4);
      EXPECT_NEAR(soft[i][4],
                  std::exp(left[i][4]) / Sum(Map(left[i], [](double x) { return std::exp(x); })),
                  1e-5);
    }
  }
}

TEST(Eigenvectors, AreScaledByTheirValuesWithTheLargestFirst) {
  const Matrix<double> matrix = SecondMoments(RandomPoints(20, 4, 3));
  const Eigenvectors eigen(matrix);
  EXPECT_TRUE(std::ranges::is_sorted(eigen.values, std::greater<>()));
  for (std::size_t k = 0; k < 4; ++k) {
    EXPECT_NEAR(Dot(eigen.vectors[k], eigen.vectors[k]), 1, 1e-12);
    for (std::size_t i = 0; i < 4; ++i)
      EXPECT_NEAR(Dot(matrix[i], eigen.vectors[k]), eigen.values[k] * eigen.vectors[k][i], 1e-9);
  }
}

}  // namespace
}  // namespace poolwise::test
