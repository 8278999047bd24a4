#include "support.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>

#include "simd/target.h"

namespace poolwise::test {

Rows Noise(std::size_t rows, std::size_t columns, std::uint64_t seed, double mean) {
  std::mt19937_64 bits(seed);
  std::normal_distribution<double> normal(mean);
  Rows noise(rows, std::vector<double>(columns));
  for (auto& row : noise) std::ranges::generate(row, [&] { return normal(bits); });
  return noise;
}

Table ToTable(const Rows& rows) {
  std::vector<double> cells;
  for (const auto& row : rows) cells.insert(cells.end(), row.begin(), row.end());
  return Table::FromRows(cells, rows.front().size());
}

Column Labels(const std::vector<std::string>& labels) {
  return Column::Categories("label", labels);
}

Dataset Blobs(std::size_t rows, std::size_t columns, std::size_t classes, std::uint64_t seed,
              double spread, double mean) {
  Rows x = Noise(rows, columns, seed, mean);
  std::vector<std::string> labels;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t label = row % classes;
    const std::size_t lap = label / columns;
    x[row][label % columns] += spread * static_cast<double>(lap + 1);
    labels.push_back(std::to_string(label));
  }
  return Dataset(ToTable(x), Labels(labels));
}

double Accuracy(const Predictions& predictions, const Dataset& truth) {
  double right = 0;
  for (std::size_t row = 0; row < predictions.rows(); ++row)
    right += predictions.label(row) == truth.labels->text(row) ? 1 : 0;
  return right / static_cast<double>(predictions.rows());
}

double SquaredDistance(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += (a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

KernelFunction Gaussian(const std::vector<double>& gammas) {
  return [gammas](const auto& a, const auto& b) {
    const double distance = SquaredDistance(a, b);
    double sum = 0;
    for (const double gamma : gammas) sum += std::exp(-gamma * distance);
    return sum / static_cast<double>(gammas.size());
  };
}

double MedianNonZeroDistance(const Rows& a, const Rows& b) {
  Rows all = a;
  all.insert(all.end(), b.begin(), b.end());
  std::vector<double> distances;
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (all[i] != all[j]) distances.push_back(SquaredDistance(all[i], all[j]));
    }
  }
  if (distances.empty()) return 1;
  std::ranges::sort(distances);
  return (distances[(distances.size() - 1) / 2] + distances[distances.size() / 2]) / 2;
}

double ReferenceMmd(const Rows& a, const Rows& b, const KernelFunction& kernel, bool unbiased) {
  const auto mean = [&](const Rows& left, const Rows& right, bool skip_own) {
    double sum = 0;
    double pairs = 0;
    for (std::size_t i = 0; i < left.size(); ++i) {
      for (std::size_t j = 0; j < right.size(); ++j) {
        if (skip_own && i == j) continue;
        sum += kernel(left[i], right[j]);
        ++pairs;
      }
    }
    return sum / pairs;
  };
  return mean(a, a, unbiased) + mean(b, b, unbiased) - 2 * mean(a, b, false);
}

PoolOptions PlainPool(const Kernel& kernel) {
  return {
      .kernel = kernel, .standardize = false, .size_correction = false, .fingerprint_size = 1e6};
}
AddOptions WithoutModel() { return {.source = AddOptions::Source::kNone}; }
AddOptions Quickly() { return {.train = {.method = Method::kOvo, .learners = {"lda"}}}; }

std::vector<std::string> Names(const Ranking& ranking) {
  std::vector<std::string> names;
  names.reserve(ranking.models.size());
  for (const RankedModel& model : ranking.models) names.push_back(model.name);
  return names;
}

Scratch::Scratch() {
  std::string name = std::filesystem::temp_directory_path() / "poolwise-test-XXXXXX";
  folder_ = mkdtemp(name.data());
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::Write(const std::string& name, const std::string& content) const {
  std::ofstream(folder_ / name, std::ios::binary) << content;
  return folder_ / name;
}

void OnEachTarget::SetUp() {
  simd::LimitInstructionSet(GetParam());
  ASSERT_EQ(InstructionSet(), GetParam());
}

void OnEachTarget::TearDown() { simd::LimitInstructionSet(""); }

std::vector<std::string> Targets() { return simd::InstructionSets(); }

}  // namespace poolwise::test
