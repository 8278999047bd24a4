#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <cmath>
#include <numeric>
#include "scenarios.h"

namespace poolwise::test {
namespace {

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

}  // namespace
}  // namespace poolwise::test
