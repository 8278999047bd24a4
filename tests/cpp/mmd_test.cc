#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>
#include <numeric>

#include "support.h"

namespace poolwise::test {
namespace {

constexpr double kPromise = 1e-6;

KernelFunction Laplacian(double gamma) {
  return [gamma](const auto& x, const auto& y) {
    return std::exp(-gamma *
                    std::inner_product(x.begin(), x.end(), y.begin(), 0.0, std::plus<>(),
                                       [](double a, double b) { return std::abs(a - b); }));
  };
}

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

Rows Altered(Rows rows, const std::function<void(std::size_t, std::vector<double>&)>& alter) {
  for (std::size_t i = 0; i < rows.size(); ++i) alter(i, rows[i]);
  return rows;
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

RC_GTEST_PROP(Mmd, IsSymmetricAndAgreesWithTheReference, (std::uint32_t seed)) {
  const auto columns = *rc::gen::inRange<std::size_t>(1, 20);
  const Rows a = Noise(*rc::gen::inRange<std::size_t>(1, 80), columns, seed);
  const Rows b = Noise(*rc::gen::inRange<std::size_t>(1, 80), columns, seed + 1,
                       *rc::gen::inRange(0, 30) / 10.0);
  const double gamma = std::exp2(*rc::gen::inRange(-8, 6));
  const MmdOptions options{.kernel = {.gamma = gamma}, .standardize = false};
  const double expected = ReferenceMmd(a, b, Gaussian({gamma}));
  RC_ASSERT(std::abs(Mmd(ToTable(a), ToTable(b), options).mmd2 - expected) < kPromise);
  RC_ASSERT(std::abs(Mmd(ToTable(b), ToTable(a), options).mmd2 - expected) < kPromise);
}

TEST(Mmd, GivesTheValuesOfOtherTools) {
  const Table x = ToTable({{0, 0}, {1, 0}, {0, 2}, {3, 1}});
  const Table y = ToTable({{1, 1}, {2, 3}, {4, 0}});
  EXPECT_NEAR(Mmd(x, y, {{.gamma = 0.5}, Estimator::kUnbiased, false}).mmd2, -0.154873484195,
              kPromise);
  EXPECT_NEAR(Mmd(x, y, {{.gamma = 0.1}, Estimator::kBiased, false}).mmd2, 0.196158117227,
              kPromise);
}

TEST(Mmd, TakesVeryUnequalSizesAtAnyThreadCount) {
  const Rows few = Noise(15, 2, 1, 1);
  const Rows many = Noise(3500, 2, 2);
  const MmdOptions options{.kernel = {.gamma = 1}, .standardize = false};
  const double value = Mmd(ToTable(many), ToTable(few), options, {.threads = 1}).mmd2;
  EXPECT_NEAR(value, ReferenceMmd(many, few, Gaussian({1})), kPromise);
  EXPECT_EQ(value, Mmd(ToTable(many), ToTable(few), options, {.threads = 2}).mmd2);
}

TEST(Mmd, KeepsANegativeUnbiasedValueAndRefusesTooFewRows) {
  const Table x = ToTable(Noise(20, 2, 1));
  EXPECT_LT(Mmd(x, x, {.estimator = Estimator::kUnbiased}).mmd2, 0);
  EXPECT_THAT([&] { Mmd(x, x.Slice(0, 1), {.estimator = Estimator::kUnbiased}); },
              FailsWith<DataError>("at least 2 rows"));
  EXPECT_THAT([&] { Mmd(x, x.Slice(0, 0)); }, FailsWith<DataError>("no rows"));
}

TEST(Mmd, StandardisingUndoesUnits) {
  const auto rescale = [](std::size_t, auto& row) { row[0] = 1e4 * row[0] - 7; };
  const Rows a = Noise(50, 3, 1);
  const Rows b = Noise(60, 3, 2, 0.5);
  EXPECT_NEAR(Mmd(ToTable(a), ToTable(b)).mmd2,
              Mmd(ToTable(Altered(a, rescale)), ToTable(Altered(b, rescale))).mmd2, kPromise);
}

TEST(Mmd, TreatsCategoriesAsOneHot) {
  const std::vector<std::string> first = {"a", "a", "b", "c", "c"};
  const std::vector<std::string> second = {"b", "b", "b", "a"};
  const Rows a = {{1, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 1}};
  const Rows b = {{0, 1, 0}, {0, 1, 0}, {0, 1, 0}, {1, 0, 0}};
  EXPECT_NEAR(Mmd(Table({Labels(first)}), Table({Labels(second)})).mmd2,
              ReferenceMmd(a, b, Gaussian({0.5, 2, 8})), kPromise);
}

std::vector<std::pair<Kernel, KernelFunction>> OtherKernels() {
  const auto dot = [](const auto& x, const auto& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  };
  const auto cauchy = [](const auto& x, const auto& y) {
    return 1 / (1 + SquaredDistance({x.begin(), x.end()}, {y.begin(), y.end()}));
  };
  std::vector<std::pair<Kernel, KernelFunction>> kernels = {
      {{.type = Kernel::Type::kLinear}, dot},
      {{.type = Kernel::Type::kLaplacian, .gamma = 0.3}, Laplacian(0.3)},
      {{.type = Kernel::Type::kCustom, .function = cauchy}, cauchy}};
  for (const int degree :
       {1, 2, 3, 9}) {  // the highest has too many moments, and is summed directly
    kernels.emplace_back(
        Kernel{.type = Kernel::Type::kPolynomial, .gamma = 0.2, .degree = degree, .offset = 1.5},
        [=](const auto& x, const auto& y) { return std::pow(0.2 * dot(x, y) + 1.5, degree); });
  }
  return kernels;
}

TEST(Mmd, OtherKernelsAgreeWithTheDirectSum) {
  const Rows a = Noise(70, 5, 1, 0.4);
  const Rows b = Noise(45, 5, 2);
  for (const auto& [kernel, function] : OtherKernels()) {
    Pool pool(PlainPool(kernel));
    pool.Add("a", Dataset(ToTable(a)));
    for (const Estimator estimator : {Estimator::kBiased, Estimator::kUnbiased}) {
      const double expected = ReferenceMmd(a, b, function, estimator == Estimator::kUnbiased);
      const double tolerance = kernel.type == Kernel::Type::kLaplacian
                                   ? kPromise
                                   : 1e-9 * std::max(1.0, std::abs(expected));
      EXPECT_NEAR(Mmd(ToTable(a), ToTable(b), {kernel, estimator, false}).mmd2, expected,
                  tolerance);
      EXPECT_NEAR(pool.Rank(ToTable(b), {.estimator = estimator}).models[0].mmd2, expected,
                  tolerance);
    }
  }
}

TEST(Mmd, TheLinearTimeEstimatorIsUnbiased) {
  const Rows a = Noise(80, 2, 1, 1);
  const Rows b = Noise(50, 2, 2);
  double sum = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed)
    sum += Mmd(ToTable(a), ToTable(b), {{.gamma = 0.5}, Estimator::kLinear, false, seed}).mmd2;
  EXPECT_NEAR(sum / 400, ReferenceMmd(a, b, Gaussian({0.5}), true), 0.01);
}

TEST(MmdTest, NeverGivesZeroAndGivesOneForEqualRows) {
  for (const std::size_t rows : {4, 210}) {  // one size for each way of permuting
    EXPECT_EQ(MmdTest(ToTable(Noise(200, 3, 1)), ToTable(Noise(rows, 3, 2, 9)), {}, {100}).p_value,
              1.0 / 101);
    EXPECT_EQ(MmdTest(ToTable(Rows(200, {1})), ToTable(Rows(rows, {1})), {}, {100}).p_value, 1);
  }
}

TEST(MmdTest, BothWaysOfPermutingAgree) {
  const KernelFunction gaussian = Gaussian({0.3});
  const Kernel same{.type = Kernel::Type::kCustom, .function = [&](auto x, auto y) {
                      return gaussian({x.begin(), x.end()}, {y.begin(), y.end()});
                    }};
  const Table a = ToTable(Noise(150, 2, 1));
  const Table b = ToTable(Noise(70, 2, 2, 0.1));
  const double by_tiles =
      MmdTest(a, b, {{.gamma = 0.3}, Estimator::kBiased, false}, {99}).p_value.value_or(-1);
  EXPECT_EQ(by_tiles, MmdTest(a, b, {same, Estimator::kBiased, false}, {99}).p_value);
  EXPECT_THAT(by_tiles, testing::AllOf(testing::Gt(0.02), testing::Lt(0.98)));
}

TEST(MmdTest, HoldsItsLevelAndNeedsBlocksForOrderedRows) {
  const auto rejected = [](double correlation, std::size_t block) {
    const auto sample = [&](std::uint64_t seed) {
      Rows rows = Noise(260, 1, seed);
      for (std::size_t i = 1; i < rows.size(); ++i) rows[i][0] += correlation * rows[i - 1][0];
      return ToTable(rows).Slice(20, 260);
    };
    int count = 0;
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
      count +=
          MmdTest(sample(2 * seed), sample(2 * seed + 1), {.kernel = {.gamma = 1}}, {39, block})
                      .p_value <= 0.05
              ? 1
              : 0;
    }
    return count;
  };
  EXPECT_LE(rejected(0, 1), 6);
  EXPECT_GE(rejected(0.9, 1), 20);
  EXPECT_LE(rejected(0.9, 0), 7);
}

}  // namespace
}  // namespace poolwise::test
