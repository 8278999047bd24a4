// Computes the maximum mean discrepancy (MMD) between two tables, and a two-sample test on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "poolwise/option.h"
#include "poolwise/runtime.h"
#include "poolwise/table.h"

namespace poolwise {

enum class KernelType : std::uint8_t {
  kGaussian,    // exp(-gamma |x - y|^2)
  kLaplacian,   // exp(-gamma sum |x_k - y_k|)
  kLinear,      // x.y
  kPolynomial,  // (gamma x.y + offset)^degree
  kCustom,
};
template <>
inline constexpr std::array kNames<KernelType>{"gaussian", "laplacian", "linear", "polynomial",
                                               "custom"};

struct Kernel {
  using Type = KernelType;
  using Function = std::function<double(std::span<const double>, std::span<const double>)>;

  // Throws OptionError.
  void Validate() const;

  Type type = Type::kGaussian;
  std::optional<double> gamma;
  bool three_widths = true;
  int degree = 2;
  double offset = 1;
  // The custom kernel must be symmetric, positive definite and safe to call from several threads.
  // It gets encoded rows. A pool file cannot hold it, so give it again when opening the pool.
  Function function;

  std::vector<Option> Declare() {
    // Past this degree, the kernel's values overflow.
    constexpr double kMaxDegree = 20;
    return {
        {type,
         {.name = "kernel",
          .help = "How two rows are compared.",
          .field = "type",
          .choices = "gaussian|laplacian|linear|polynomial"}},
        {gamma,
         {.name = "gamma",
          .help = "One fixed width, as in exp(-G |x - y|^2). Unless given, it is one over the "
                  "median of the distances that are not zero.",
          .value = "G",
          .above_min = true}},
        {three_widths,
         {.name = "three_widths",
          .help = "Average the Gaussian kernels at 1, 4 and 16 times the median's gamma.",
          .off_flag = "--one-width"}},
        {degree,
         {.name = "degree",
          .help = "The polynomial kernel's degree.",
          .value = "P",
          .min = 1,
          .max = kMaxDegree}},
        {offset, {.name = "offset", .help = "The polynomial kernel's offset.", .value = "C"}},
    };
  }
};

enum class Estimator : std::uint8_t {
  kBiased,    // It is never negative.
  kUnbiased,  // It leaves out each row's pair with itself, and is often negative on like samples.
  kLinear,    // It is unbiased and much noisier, and takes time linear in the rows.
};
template <>
inline constexpr std::array kNames<Estimator>{"biased", "unbiased", "linear"};

// Ranking a pool shares these two options with comparing two tables.
inline constexpr OptionSpec kEstimatorOption{.name = "estimator",
                                             .help =
                                                 "The estimator of the squared MMD. The unbiased "
                                                 "one and the linear-time one can be negative."};
inline constexpr OptionSpec kScaleOption{
    .name = "scale",
    .help = "How the columns are scaled before rows are compared.",
    .field = "standardize",
    .choices = "none|standard",
    .fixed = true};

struct MmdOptions {
  Kernel kernel;
  Estimator estimator = Estimator::kBiased;
  bool standardize = true;
  std::uint64_t seed = 0;

  std::vector<Option> Declare() {
    return {{estimator, kEstimatorOption}, {standardize, kScaleOption}};
  }
};

struct TestOptions {
  std::size_t permutations = 999;
  std::size_t block = 1;  // Zero stands for auto.

  std::vector<Option> Declare() {
    return {
        {permutations,
         {.name = "permutations", .help = "The test's permutations.", .min = 1, .max = 1e6}},
        {block,
         {.name = "block",
          .help = "Permute runs of this many rows, as rows in time order need. With auto, their "
                  "autocorrelation sets the length.",
          .value = "N|auto",
          .zero = "auto",
          .min = 1}},
    };
  }
};

struct MmdResult {
  double mmd2 = 0;
  std::optional<double> gamma;  // This is the value that was used.
  std::size_t rows_a = 0;
  std::size_t rows_b = 0;
  // Only `MmdTest` sets these. The p-value is (b + 1) / (B + 1), where b of the B permutations are
  // at least as far apart as the two tables.
  std::optional<double> p_value;
  std::size_t permutations = 0;
  std::size_t block = 0;
};

// `b` needs the columns of `a`. Tables that are moved in are freed as soon as they are encoded.
MmdResult Mmd(Table a, Table b, const MmdOptions& options = {}, const Runtime& runtime = {});
MmdResult MmdTest(Table a, Table b, const MmdOptions& options = {}, const TestOptions& test = {},
                  const Runtime& runtime = {});

}  // namespace poolwise
