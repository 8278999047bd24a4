#include <gtest/gtest.h>
#include <numeric>
#include "scenarios.h"

namespace poolwise::test {
namespace {

// Checks `Mmd` and a pool's score, with the median's three widths and with one; and the Laplacian.
void ExpectPrecise(const Rows& a, const Rows& b) {
  for (const std::optional<double> fixed : {std::optional<double>(), std::optional(2.0)}) {
    const MmdResult result =
        Mmd(ToTable(a), ToTable(b),
            {{.type = Kernel::Type::kLaplacian, .gamma = fixed}, Estimator::kBiased, false});
    EXPECT_NEAR(result.mmd2, ReferenceMmd(a, b, Laplacian(result.gamma.value_or(0))), kPromise);
  }
  const double gamma = 1 / MedianNonZeroDistance(a, b);
  const MmdResult mixed = Mmd(ToTable(a), ToTable(b), {.standardize = false});
  EXPECT_NEAR(mixed.gamma.value_or(0) / gamma, 1, 1e-9);
  EXPECT_NEAR(mixed.mmd2, ReferenceMmd(a, b, Gaussian({gamma, 4 * gamma, 16 * gamma})), kPromise);
  for (const double fixed : {gamma, 0.5}) {
    Pool pool(PlainPool({.gamma = fixed}));
    pool.Add("a", Dataset(ToTable(a)));
    EXPECT_NEAR(pool.Rank(ToTable(b)).models[0].mmd2, ReferenceMmd(a, b, Gaussian({fixed})),
                kPromise);
    if (a.size() == 1 || b.size() == 1) continue;
    EXPECT_NEAR(Mmd(ToTable(a), ToTable(b), {{.gamma = fixed}, Estimator::kUnbiased, false}).mmd2,
                ReferenceMmd(a, b, Gaussian({fixed}), true), kPromise);
  }
}

using Precision = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(Targets, Precision, testing::ValuesIn(Targets()));

TEST_P(Precision, HoldsAtEveryTileRemainder) {
  for (const std::size_t rows : {1, 2, 5, 7, 17, 33, 49, 65, 101})
    ExpectPrecise(Noise(rows, 3, rows), Noise(108 - rows, 3, 1, 0.5));
  for (const std::size_t columns : {1, 9, 130, 784})
    ExpectPrecise(Noise(40, columns, 2), Noise(31, columns, 3, 0.1));
}

TEST_P(Precision, HoldsWithEqualRows) {
  const Rows one = Noise(1, 128, 4, 5);
  ExpectPrecise(Rows(30, one[0]), Rows(20, one[0]));
  ExpectPrecise(
      Altered(Noise(50, 128, 5), [&](std::size_t i, auto& row) { row = i < 45 ? one[0] : row; }),
      Rows(40, one[0]));
  ExpectPrecise(Noise(100, 128, 6), Rows(70, one[0]));
}

TEST_P(Precision, HoldsFarFromTheOrigin) {
  const auto offset = [](std::size_t, auto& row) { row[0] += 1e6; };
  ExpectPrecise(Altered(Noise(60, 4, 7), offset), Altered(Noise(50, 4, 8, 0.3), offset));
  const auto two_clusters = [](std::size_t i, auto& row) { row[0] += i % 5 == 0 ? 1e6 : 0; };
  ExpectPrecise(Altered(Noise(60, 4, 9), two_clusters), Altered(Noise(50, 4, 10), two_clusters));
  for (const double outlier : {1e15, 1e30}) {
    const auto outliers = [=](std::size_t i, auto& row) {
      row[1] = i % 10 == 0 ? outlier : row[1];
    };
    ExpectPrecise(Altered(Noise(60, 4, 11), outliers), Altered(Noise(50, 4, 12), outliers));
  }
}

TEST_P(Precision, HoldsForTightClustersAFewBandwidthsOut) {
  const auto tight = [](std::size_t i, auto& row) {
    for (double& value : row) value = i % 4 == 0 ? 6 + value / 100 : value;
  };
  ExpectPrecise(Altered(Noise(90, 64, 13), tight), Rows(30, Altered(Noise(1, 64, 14), tight)[0]));
}

TEST_P(Precision, HoldsWithAConstantColumn) {
  const auto constant = [](std::size_t, auto& row) { row[1] = 7; };
  ExpectPrecise(Altered(Noise(30, 3, 15), constant), Altered(Noise(30, 3, 16), constant));
}

}  // namespace
}  // namespace poolwise::test
