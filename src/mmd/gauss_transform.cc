#include "mmd/gauss_transform.h"

#include <cmath>
#include <limits>

#include "mmd/moments.h"
#include "simd/kernel_sums.h"

namespace poolwise {
namespace {

constexpr std::size_t kMaxClusters = 256;
constexpr std::size_t kHighestOrder = 60;

// Gonzalez's farthest-point order: the first k centres cover every point within radii[k - 1].
struct Cover {
  Cover(MatrixView<const double> points, const Context& context) {
    std::vector<double> nearest(points.rows(), std::numeric_limits<double>::infinity());
    const std::vector<double> origin(points.columns());
    std::size_t next = ArgMin(Map(Iota(points.rows()), [&](std::size_t i) {
      return simd::ExactSquaredDistance(points[i], origin);
    }));
    while (centers.size() < kMaxClusters && (radii.empty() || radii.back() > 0)) {
      centers.push_back(next);
      context.ForBlocks(points.rows(), 16'384, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i) {
          nearest[i] = std::min(nearest[i], simd::ExactSquaredDistance(points[i], points[next]));
        }
      });
      next = ArgMax(nearest);
      radii.push_back(std::sqrt(nearest[next]));
    }
  }

  Indices centers;
  std::vector<double> radii;
};

// The fewest orders p such that (2 a b)^p / p! exp(-(a - b)^2) <= error, for a stored point at
// a <= radius from its centre and a batch point at any b. The worst b is the root below.
std::optional<std::size_t> OrdersNeeded(double radius, double error) {
  double log_factorial = 0;
  for (std::size_t orders = 1; orders <= kHighestOrder; ++orders) {
    const auto p = static_cast<double>(orders);
    log_factorial += std::log(p);
    const double worst = (radius + std::sqrt(radius * radius + 2 * p)) / 2;
    const double log_bound =
        p * std::log(2 * radius * worst) - log_factorial - (radius - worst) * (radius - worst);
    if (log_bound <= std::log(error)) return orders;
  }
  return std::nullopt;
}

}  // namespace

std::optional<GaussTransform> GaussTransform::Plan(const KernelEngine& engine,
                                                   MatrixView<const double> stored, double error,
                                                   double max_terms, const Context& context) {
  const Cover cover(stored, context);
  GaussTransform transform;
  for (const double rate : engine.Rates()) {
    double min_terms = max_terms - static_cast<double>(transform.size_);
    std::size_t clusters = 0;
    std::size_t degree = 0;
    for (std::size_t count = 1; count <= cover.radii.size(); ++count) {
      const auto orders = OrdersNeeded(cover.radii[count - 1] * std::sqrt(rate), error);
      if (!orders) continue;
      const double terms =
          static_cast<double>(count) * Monomials::Count(stored.columns(), *orders - 1);
      if (terms < min_terms)
        std::tie(min_terms, clusters, degree) = std::tuple(terms, count, *orders - 1);
    }
    if (clusters == 0) return std::nullopt;
    Matrix<double> centers(clusters, stored.columns());
    for (std::size_t i = 0; i < clusters; ++i)
      std::ranges::copy(stored[cover.centers[i]], centers[i].begin());
    const double reach = cover.radii[clusters - 1] * std::sqrt(rate) + std::sqrt(-std::log(error));
    transform.series_.push_back({std::sqrt(rate), std::move(centers),
                                 Monomials(stored.columns(), degree), reach * reach,
                                 transform.size_});
    transform.size_ += clusters * transform.series_.back().monomials.size();
  }
  return transform;
}

std::size_t GaussTransform::ScratchSize() const {
  return size_ + series_.front().centers.columns();
}

void GaussTransform::AddPoint(const Series& series, std::size_t center,
                              std::span<const double> point, double weight,
                              std::span<double> scratch, std::span<double> sums) {
  const std::span<double> gap = scratch.last(point.size());
  for (std::size_t k = 0; k < gap.size(); ++k)
    gap[k] = (point[k] - series.centers[center][k]) * series.root_rate;
  const double distance = Dot(gap, gap);
  if (distance > series.reach) return;
  const std::size_t terms = series.monomials.size();
  series.monomials.Add(gap, weight * std::exp(-distance), scratch.first(terms),
                       sums.subspan(series.first + center * terms, terms));
}

// exp(-|x - y|^2) = exp(-|x|^2) exp(-|y|^2) sum over a of 2^|a| / a! x^a y^a, about any centre.
std::vector<double> GaussTransform::Coefficients(const SourceSet& set) const {
  std::vector<double> sums(size_);
  std::vector<double> scratch(ScratchSize());
  for (const Series& series : series_) {
    for (std::size_t i = 0; i < set.size(); ++i) {
      const std::size_t center = ArgMin(Map(Iota(series.centers.rows()), [&](std::size_t c) {
        return simd::ExactSquaredDistance(set.points[i], series.centers[c]);
      }));
      AddPoint(series, center, set.points[i], set.weight(i) / static_cast<double>(series_.size()),
               scratch, sums);
    }
    const Monomials& terms = series.monomials;
    for (std::size_t i = 0; i < series.centers.rows() * terms.size(); ++i) {
      const std::size_t term = i % terms.size();
      sums[series.first + i] *= std::exp2(terms.degree(term)) / terms.factorial(term);
    }
  }
  return sums;
}

std::vector<double> GaussTransform::Features(const SourceSet& set, const Context& context) const {
  return SumOverPoints(set.size(), ScratchSize(), size_, context,
                       [&](std::size_t i, auto scratch, auto sums) {
                         for (const Series& series : series_) {
                           for (std::size_t center = 0; center < series.centers.rows(); ++center) {
                             AddPoint(series, center, set.points[i], set.weight(i), scratch, sums);
                           }
                         }
                       });
}

}  // namespace poolwise
