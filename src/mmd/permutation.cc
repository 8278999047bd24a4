#include "mmd/permutation.h"

#include <algorithm>
#include <cmath>

#include "simd/products.h"
#include "simd/svm_steps.h"

namespace poolwise {
namespace {

// Reassigns the rows to the two samples, keeping runs together. Draw 0 is the original assignment.
class Permuter {
 public:
  Permuter(const JoinedSamples& samples, std::size_t block, Random random)
      : first_rows_(samples.first_rows), rows_(samples.points.rows()), random_(random) {
    for (const auto& [begin, end] :
         {std::pair<std::size_t, std::size_t>(0, first_rows_), std::pair(first_rows_, rows_)}) {
      for (std::size_t row = begin; row < end; row += block)
        runs_.emplace_back(row, std::min(end, row + block));
    }
  }

  std::size_t smaller_rows() const { return std::min(first_rows_, rows_ - first_rows_); }
  // The statistic is z'Kz, where z has these values on the smaller side and on the other.
  double inside() const { return 1 / static_cast<double>(smaller_rows()); }
  double outside() const { return -1 / static_cast<double>(rows_ - smaller_rows()); }

  Indices SmallerSide(std::size_t draw) const {
    auto runs = runs_;
    if (smaller_rows() != first_rows_) std::ranges::reverse(runs);
    Random random = random_.Fork(draw);
    Indices rows;
    for (std::size_t i = 0; rows.size() < smaller_rows(); ++i) {
      if (draw > 0) std::swap(runs[i], runs[i + random.Below(runs.size() - i)]);
      for (std::size_t row = runs[i].first; row < runs[i].second; ++row) rows.push_back(row);
    }
    rows.resize(smaller_rows());
    return rows;
  }

 private:
  std::size_t first_rows_;
  std::size_t rows_;
  Random random_;
  std::vector<std::pair<std::size_t, std::size_t>> runs_;
};

// With every row's kernel sum known, a draw needs only the pairs within its smaller side.
std::vector<double> BySmallerSide(const KernelEngine& engine, MatrixView<const double> points,
                                  const Permuter& permuter, std::size_t draws,
                                  const Context& context) {
  const std::vector<double> sums =
      engine.Means(SourceSet(points, 1.0), points, Context(context, 0.1));
  const double total = Sum(sums);
  const double gap = permuter.inside() - permuter.outside();
  std::vector<double> statistics(draws);
  Context(context, 0.9).ForSteps(draws, [&](std::size_t draw, const Context& step) {
    const Indices rows = permuter.SmallerSide(draw);
    Matrix<double> side(rows.size(), points.columns());
    for (std::size_t i = 0; i < rows.size(); ++i)
      std::ranges::copy(points[rows[i]], side[i].begin());
    statistics[draw] =
        gap * gap * engine.Self(SourceSet(side, 1.0), step).biased +
        permuter.outside() * (2 * gap * Sum(Gather(sums, rows)) + permuter.outside() * total);
  });
  return statistics;
}

// Each tile of a Gaussian kernel is made once and multiplied by the z of many draws.
class ByTiles {
 public:
  static constexpr std::size_t kTile = 192;
  static constexpr std::size_t kDraws = 1024;

  ByTiles(const KernelEngine& engine, MatrixView<const double> points)
      : rates_(engine.Rates()), rows_(points) {
    for (std::size_t begin = 0; begin < points.rows(); begin += kTile) {
      tiles_.emplace_back(points.Rows(begin, std::min(points.rows(), begin + kTile)));
    }
  }

  std::vector<double> Statistics(const Permuter& permuter, std::size_t first, std::size_t count,
                                 const Context& context) const {
    Matrix<std::uint8_t> inside(count, rows_.size());
    context.For(count, [&](std::size_t i) {
      for (const std::size_t row : permuter.SmallerSide(first + i)) inside[i][row] = 1;
    });
    const std::array signs = {static_cast<float>(permuter.outside()),
                              static_cast<float>(permuter.inside())};
    std::vector<simd::LanePoints> z(tiles_.size());  // a lane for each draw
    context.For(tiles_.size(), [&](std::size_t tile) {
      Matrix<float> part(count, tiles_[tile].size());
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t k = 0; k < part.columns(); ++k)
          part[i][k] = signs[inside[i][tile * kTile + k]];
      }
      z[tile] = simd::LanePoints(part);
    });

    Matrix<double> sums(tiles_.size(), simd::Padded(count));
    context.ForSteps(tiles_.size(), [&](std::size_t tile, const Context& step) {
      AddTileRow(tile, z, sums[tile], step);
    });
    std::vector<double> statistics(count);
    for (std::size_t tile = 0; tile < tiles_.size(); ++tile) {
      std::ranges::transform(statistics, sums[tile], statistics.begin(), std::plus<>());
    }
    return statistics;
  }

 private:
  void AddTileRow(std::size_t tile, const std::vector<simd::LanePoints>& z, std::span<double> sums,
                  const Context& context) const {
    const std::size_t rows = tiles_[tile].size();
    Matrix<float> distances(rows, kTile);
    Matrix<float> products(rows, sums.size());
    Matrix<float> totals(rows, sums.size());
    for (std::size_t other = tile; other < tiles_.size(); ++other) {
      context.Check();
      simd::SquaredDistances(rows_.Range(tile * kTile, tile * kTile + rows), tiles_[other],
                             distances);
      Matrix<float> kernel(rows, kTile);
      for (const double rate : rates_) {
        Matrix<float> width = distances;
        simd::DistancesToKernel(static_cast<float>(rate), width.cells());
        simd::AddScaled(1 / static_cast<float>(rates_.size()), width.cells(), kernel.cells());
      }
      simd::Products(kernel, z[other], products);
      simd::AddScaled(other == tile ? 1 : 2, products.cells(), totals.cells());
    }
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t i = 0; i < sums.size(); ++i)
        sums[i] += z[tile].At(i)[row * simd::kGroup] * double{totals[row][i]};
    }
  }

  std::vector<double> rates_;
  simd::RowPoints rows_;
  std::vector<simd::LanePoints> tiles_;
};

// Plain float tiles serve only points that are all within a few dozen bandwidths of the centre.
bool SuitsTiles(const KernelEngine& engine, MatrixView<const double> points,
                std::size_t smaller_rows) {
  const auto near = [&](std::size_t i) { return Dot(points[i], points[i]) < 1e4; };
  const double share = static_cast<double>(smaller_rows) / static_cast<double>(points.rows());
  return engine.gaussian() && share * share * static_cast<double>(points.columns() + 16) > 1 &&
         std::ranges::all_of(Iota(points.rows()), near);
}

}  // namespace

// The length is three times the integrated autocorrelation time of an AR(1) process, for the most
// dependent column.
std::size_t BlockLength(const JoinedSamples& samples) {
  const std::size_t rows = samples.points.rows();
  double strongest = 0;
  for (std::size_t k = 0; k < samples.points.columns(); ++k) {
    double squares = 0;
    double products = 0;
    double fourths = 0;
    for (const auto part : {samples.points.Rows(0, samples.first_rows),
                            samples.points.Rows(samples.first_rows, rows)}) {
      const auto column = Map(Iota(part.rows()), [&](std::size_t row) { return part[row][k]; });
      const double mean = Sum(column) / static_cast<double>(column.size());
      const auto gaps = Map(column, [&](double value) { return value - mean; });
      fourths += Sum(Map(gaps, [](double gap) { return gap * gap * gap * gap; }));
      squares += Dot(gaps, gaps);
      products += Dot(std::span(gaps).subspan(1), gaps);
    }
    // A rare category's column rests on a few rows, two of which can be neighbours by chance.
    constexpr double kMinEffectiveRows = 12;
    if (squares * squares > kMinEffectiveRows * fourths)
      strongest = std::max(strongest, products / squares);
  }
  if (strongest < 4 / std::sqrt(rows)) return 1;
  const double length = 3 * (1 + strongest) / std::max(1 - strongest, 1e-9);
  const double longest = std::max(
      static_cast<double>(std::min(samples.first_rows, rows - samples.first_rows)) / 4, 1.0);
  return static_cast<std::size_t>(std::min(length, longest));
}

double PermutationPValue(const KernelEngine& engine, const JoinedSamples& samples,
                         std::size_t permutations, std::size_t block, Random random,
                         const Context& context) {
  const Permuter permuter(samples, block, random);
  const std::size_t draws = permutations + 1;
  std::vector<double> statistics;
  if (SuitsTiles(engine, samples.points, permuter.smaller_rows())) {
    const ByTiles tiles(engine, samples.points);
    for (std::size_t first = 0; first < draws; first += ByTiles::kDraws) {
      const std::size_t count = std::min(ByTiles::kDraws, draws - first);
      const Context round(context, static_cast<double>(count) / static_cast<double>(draws));
      std::ranges::copy(tiles.Statistics(permuter, first, count, round),
                        std::back_inserter(statistics));
    }
  } else {
    statistics = BySmallerSide(engine, samples.points, permuter, draws, context);
  }
  // Draws that tie with the samples, but for rounding, count as being as far apart.
  const double min_statistic =
      statistics.front() - 1e-5 * std::abs(statistics.front()) - (engine.bounded() ? 1e-7 : 0);
  const auto as_far =
      std::ranges::count_if(statistics, [&](double value) { return !(value < min_statistic); });
  return static_cast<double>(as_far) / static_cast<double>(draws);
}

}  // namespace poolwise
