// The maximum mean discrepancy between two tables, and a two-sample test on it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "poolwise/runtime.h"
#include "poolwise/table.h"

namespace poolwise {

struct Kernel {
  enum class Type : std::uint8_t {
    kGaussian,    // exp(-gamma |x - y|^2)
    kLaplacian,   // exp(-gamma sum |x_k - y_k|)
    kLinear,      // x.y
    kPolynomial,  // (gamma x.y + offset)^degree
    kCustom,
  };
  using Function = std::function<double(std::span<const double>, std::span<const double>)>;

  // Throws OptionError.
  void Validate() const;

  Type type = Type::kGaussian;
  // Unset, it is one over the median of the distances that are not zero.
  std::optional<double> gamma;
  // For a Gaussian with no gamma: average the kernels at 1, 4 and 16 times it.
  bool three_widths = true;
  int degree = 2;
  double offset = 1;
  // For kCustom: symmetric, positive definite and safe to call from several threads. It gets
  // encoded rows. A pool file cannot hold it, so give it again when opening the pool.
  Function function;
};

enum class Estimator : std::uint8_t {
  kBiased,    // never negative
  kUnbiased,  // leaves out each row's pair with itself, and is negative half the time on like
              // samples
  kLinear,    // unbiased, from random pairs, in time linear in the rows, and much noisier
};

struct MmdOptions {
  Kernel kernel;
  Estimator estimator = Estimator::kBiased;
  bool standardize = true;
  std::uint64_t seed = 0;
};

struct TestOptions {
  std::size_t permutations = 999;
  // Rows are moved in runs of this length, which ordered rows need. Zero picks it from their
  // autocorrelation.
  std::size_t block = 1;
};

struct MmdResult {
  double mmd2 = 0;
  std::optional<double> gamma;  // as used
  std::size_t rows_a = 0;
  std::size_t rows_b = 0;
  // From a test only: (b + 1) / (B + 1), where b of B permutations are as far apart.
  std::optional<double> p_value;
  std::size_t permutations = 0;
  std::size_t block = 0;
};

// `b` needs the columns of `a`. Tables that are moved in are freed as soon as they are encoded.
MmdResult Mmd(Table a, Table b, const MmdOptions& options = {}, const Runtime& runtime = {});
MmdResult MmdTest(Table a, Table b, const MmdOptions& options = {}, const TestOptions& test = {},
                  const Runtime& runtime = {});

}  // namespace poolwise
