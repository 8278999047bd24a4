// Data for tests, and plain double-precision references that share no code with the library.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "poolwise/error.h"
#include "poolwise/pool.h"

namespace poolwise::test {

using Rows = std::vector<std::vector<double>>;
using KernelFunction =
    std::function<double(const std::vector<double>&, const std::vector<double>&)>;

Rows Noise(std::size_t rows, std::size_t columns, std::uint64_t seed, double mean = 0);
Table ToTable(const Rows& rows);
Column Labels(const std::vector<std::string>& labels);
// Row i has class i % classes, and lies `spread` from the origin along that class's own direction.
Dataset Blobs(std::size_t rows, std::size_t columns, std::size_t classes, std::uint64_t seed,
              double spread = 3, double mean = 0);
double Accuracy(const Predictions& predictions, const Dataset& truth);

double SquaredDistance(const std::vector<double>& a, const std::vector<double>& b);
// The mean of exp(-gamma * D) over `gammas`.
KernelFunction Gaussian(const std::vector<double>& gammas);
double MedianNonZeroDistance(const Rows& a, const Rows& b);
double ReferenceMmd(const Rows& a, const Rows& b, const KernelFunction& kernel,
                    bool unbiased = false);

// Keeps every row unscaled and adds no correction, so that scores are plain MMDs.
PoolOptions PlainPool(const Kernel& kernel);
AddOptions WithoutModel();
// Trains LDA only.
AddOptions Quickly();
std::vector<std::string> Names(const Ranking& ranking);

// Collects notices.
struct Listener {
  Runtime runtime() {
    return {.notice = [this](const std::string& notice) { heard += notice + '\n'; }};
  }
  std::string heard;
};

template <typename ErrorType>
auto FailsWith(const std::string& part) {
  return testing::ThrowsMessage<ErrorType>(testing::HasSubstr(part));
}

// A folder that goes when the test ends.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }
  std::string Write(const std::string& name, const std::string& content) const;

 private:
  std::filesystem::path folder_;
};

// Runs each test on every instruction set that this machine has.
class OnEachTarget : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override;
};
std::vector<std::string> Targets();

}  // namespace poolwise::test
