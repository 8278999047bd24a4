#include "mmd/space.h"

#include <algorithm>
#include <cmath>

#include "simd/kernel_sums.h"
#include "table/suspects.h"

namespace poolwise {

Space::Space(const Kernel& kernel, bool standardize, TableStats stats, const Table& sample,
             const Context& context, const Indices& groups, Median median, MissingCells missing)
    : stats_(std::move(stats)) {
  const bool has_origin =
      kernel.type == Kernel::Type::kPolynomial || kernel.type == Kernel::Type::kCustom;
  encoder_ = Encoder(stats_, sample,
                     {.standardize = standardize,
                      .center = standardize || !has_origin,
                      .flag_missing = missing == MissingCells::kFlagged},
                     context);
  if (!groups.empty()) WeighColumns(WithoutFillValues(sample), groups, context);
  double gamma = kernel.gamma.value_or(1);
  if (!kernel.gamma && kernel.type != Kernel::Type::kLinear &&
      kernel.type != Kernel::Type::kCustom) {
    gamma = 1 / MedianDistance(sample, kernel.type == Kernel::Type::kLaplacian, median, context);
  }
  engine_ = KernelEngine(kernel, gamma);
  for (std::size_t i = 0; i < encoder_.fields().size(); ++i) encoder_.Weigh(i, engine_.unit());
}

Space::Space(const Record& record, const Schema& schema, const Kernel& kernel)
    : stats_(LoadStats(record.GetOne<Record>("survey"), schema.fields.size())),
      encoder_(record.GetOne<Record>("encoder"), schema),
      engine_(kernel, record.GetOne<double>("gamma")) {}

Record Space::Save() const {
  Record record;
  record.PutOne("survey", SaveStats(stats_))
      .PutOne("encoder", encoder_.Save())
      .PutOne("gamma", engine_.gamma());
  return record;
}

Matrix<double> Space::Embed(const Table& table, EncodingTally& tally,
                            const Context& context) const {
  return encoder_.Encode<double>(table, tally, context);
}

Matrix<double> Space::Embed(const Table& table, const Context& context) const {
  EncodingTally ignored;
  return Embed(table, ignored, context);
}

// The share is adjusted for chance, as in epsilon squared, so that noise gets next to no weight.
void Space::WeighColumns(const Table& sample, const Indices& groups, const Context& context) {
  const Matrix<double> points = Embed(sample, context);
  const std::size_t count = std::ranges::max(groups) + 1;
  if (count == 1 || count == points.rows()) return;
  std::vector<double> sizes(count);
  for (const std::size_t group : groups) ++sizes[group];
  const auto rows = static_cast<double>(points.rows());
  for (std::size_t i = 0; i < encoder_.fields().size(); ++i) {
    const Encoder::Field& field = encoder_.fields()[i];
    double total = 0;
    double within = 0;
    for (std::size_t k = field.first; k < field.first + field.width; ++k) {
      std::vector<double> sums(count);
      double squares = 0;
      for (std::size_t row = 0; row < points.rows(); ++row) {
        sums[groups[row]] += points[row][k];
        squares += points[row][k] * points[row][k];
      }
      total += squares - Sum(sums) * Sum(sums) / rows;
      within += squares;
      for (std::size_t g = 0; g < count; ++g) within -= sums[g] * sums[g] / std::max(sizes[g], 1.0);
    }
    const double unexplained =
        total > 0 ? within / (rows - static_cast<double>(count)) / (total / (rows - 1)) : 1;
    encoder_.Weigh(i, std::sqrt(std::max(1 - unexplained, 1e-3)));
  }
}

// Exact for few rows. Beyond that each row meets only its next few in a shuffled order, which
// lets every row count for the same number of pairs.
double Space::MedianDistance(const Table& sample, bool manhattan, Median median,
                             const Context& context) const {
  const std::size_t exact_rows = median == Median::kClose ? 1000 : 100;
  const std::size_t sampled_pairs = median == Median::kClose ? 100'000 : 5000;
  const Matrix<double> points = Embed(sample, context);
  const std::size_t rows = points.rows();
  Indices order = Iota(rows);
  Random(0).Shuffle(order);
  const std::size_t reach = rows <= exact_rows ? rows / 2 : DivideUp(sampled_pairs, rows);
  std::vector<double> distances(rows * reach);
  const auto measure = manhattan ? simd::ExactManhattanDistance : simd::ExactSquaredDistance;
  context.ForWork(rows, static_cast<double>(8 * distances.size() * points.columns()),
                  [&](std::size_t i) {
                    for (std::size_t step = 1; step <= reach; ++step) {
                      if (2 * step == rows && i >= step)
                        break;  // the row opposite has counted this pair
                      distances[i * reach + step - 1] =
                          measure(points[order[i]], points[order[(i + step) % rows]]);
                    }
                  });
  std::erase(distances, 0.0);
  if (distances.empty()) return 1;
  const auto middle = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, middle);
  const double below =
      distances.size() % 2 == 0 ? *std::max_element(distances.begin(), middle) : *middle;
  return std::clamp(std::midpoint(below, *middle), 1e-300, 1e300);
}

}  // namespace poolwise
