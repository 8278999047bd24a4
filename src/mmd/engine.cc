#include "mmd/engine.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "simd/kernel_sums.h"
#include "simd/laplacian_sums.h"

namespace poolwise {
namespace {

// A long sum is divided at places that depend only on its length, so that no result depends on the
// number of threads. These sizes are whole numbers of tiles.
constexpr std::size_t kSourcesPerTask = 3072;
constexpr std::size_t kTargetsPerTask = 192;

}  // namespace

void Kernel::Validate() const {
  CheckLimits(*this);
  if (gamma && (type == Type::kLinear || type == Type::kCustom))
    Fail<OptionError>("this kernel has no gamma");
  if (type == Type::kCustom && !function) Fail<OptionError>("a custom kernel needs its function");
}

SourceSet::SourceSet(MatrixView<const double> points, std::span<const double> weights)
    : points(points), rows(points), scale(std::max(std::ranges::max(weights), 1e-300)) {
  relative = Map(weights, [&](double weight) { return static_cast<float>(weight / scale); });
}

SourceSet::SourceSet(MatrixView<const double> points, double weight)
    : points(points), rows(points), relative(points.rows(), 1), scale(weight) {}

SourceSet::SourceSet(MatrixView<const double> points)
    : SourceSet(points, 1 / static_cast<double>(points.rows())) {}

double SelfTerm::Unbiased() const {
  if (squared_weights > 1 - 1e-9)
    Fail<DataError>("the unbiased estimators need at least 2 rows on each side.");
  return (biased - diagonal) / (1 - squared_weights);
}

SelfTerm SelfTerm::For(std::size_t rows) const {
  const double share = 1 / static_cast<double>(rows);
  if (share > squared_weights * (1 - 1e-9)) return *this;
  const double own = diagonal / squared_weights * share;
  return {Unbiased() * (1 - share) + own, own, share};
}

KernelEngine::KernelEngine(Kernel kernel, double gamma)
    : kernel_(std::move(kernel)), gamma_(gamma) {
  kernel_.three_widths = kernel_.three_widths && gaussian() && !kernel_.gamma;
  if (kernel_.type == Kernel::Type::kLinear)
    std::tie(kernel_.degree, kernel_.offset) = std::pair(1, 0);
}

double KernelEngine::unit() const {
  if (gaussian()) return std::sqrt(gamma_ * simd::kGaussianUnit);
  return polynomial() ? std::sqrt(gamma_) : gamma_;
}

std::vector<double> KernelEngine::Rates() const {
  constexpr double kRate = 1 / simd::kGaussianUnit;
  return kernel_.three_widths ? std::vector{kRate, 4 * kRate, 16 * kRate} : std::vector{kRate};
}

double KernelEngine::Evaluate(std::span<const double> x, std::span<const double> y) const {
  if (gaussian()) {
    const double first = std::exp2(simd::ExactSquaredDistance(x, y) / -2);
    const double fourth = first * first * (first * first);
    return kernel_.three_widths ? (first + fourth + fourth * fourth * (fourth * fourth)) / 3
                                : first;
  }
  if (bounded()) return std::exp(-simd::ExactManhattanDistance(x, y));
  if (!polynomial()) return kernel_.function(x, y);
  const double base = simd::ExactDot(x, y) + kernel_.offset;
  double power = base;
  for (int i = 1; i < kernel_.degree; ++i) power *= base;
  return power;
}

double KernelEngine::Operations(std::size_t pairs, std::size_t dimension) const {
  return static_cast<double>(pairs * (dimension + 16)) * (bounded() ? 1 : 16);
}

void KernelEngine::AddSums(const SourceSet& sources, std::size_t begin, std::size_t end,
                           const TargetSet& targets, std::span<double> sums,
                           const Context& context) const {
  for (; begin < end; begin += kSourcesPerTask) {
    const std::size_t stop = std::min(end, begin + kSourcesPerTask);
    if (stop < end) context.Check();
    if (bounded()) {
      const simd::Sources from{sources.rows.Range(begin, stop), sources.points.Rows(begin, stop),
                               std::span(sources.relative).subspan(begin),
                               sources.rows.farthest_offset()};
      const simd::Targets to{targets.lanes, targets.points, targets.separate};
      gaussian() ? simd::AddKernelSums(from, to, kernel_.three_widths, sums)
                 : simd::AddLaplacianSums(from, to, sums);
      continue;
    }
    for (std::size_t i = begin; i < stop; ++i) {
      for (std::size_t j = 0; j < targets.points.rows(); ++j) {
        sums[j] += sources.relative[i] * Evaluate(sources.points[i], targets.points[j]);
      }
    }
  }
}

double KernelEngine::Factor(const SourceSet& sources) const {
  return sources.scale / (kernel_.three_widths ? 3 : 1);
}

std::vector<double> KernelEngine::Means(const SourceSet& sources, const TargetSet& targets,
                                        const Context& context) const {
  std::vector<double> means(targets.lanes.padded());
  if (sources.size() <= kSourcesPerTask) {
    AddSums(sources, 0, sources.size(), targets, means, context);
  } else {
    constexpr std::size_t kShares = 16;
    const std::size_t share = RoundUp(DivideUp(sources.size(), kShares), kSourcesPerTask);
    Matrix<double> parts(kShares, means.size());
    context.ForBlocks(sources.size(), share, [&](std::size_t begin, std::size_t end) {
      AddSums(sources, begin, end, targets, parts[begin / share], context);
    });
    for (std::size_t i = 0; i < kShares; ++i)
      std::ranges::transform(means, parts[i], means.begin(), std::plus<>());
  }
  means.resize(targets.points.rows());
  for (double& mean : means) mean *= Factor(sources);
  return means;
}

std::vector<double> KernelEngine::Means(const SourceSet& sources, MatrixView<const double> targets,
                                        const Context& context) const {
  std::vector<double> means(targets.rows());
  const double operations = Operations(sources.size() * targets.rows(), targets.columns());
  context.ForWork(DivideUp(targets.rows(), kTargetsPerTask), operations, [&](std::size_t task) {
    const std::size_t begin = task * kTargetsPerTask;
    const TargetSet part(targets.Rows(begin, std::min(targets.rows(), begin + kTargetsPerTask)));
    std::ranges::copy(Means(sources, part, context), &means[begin]);
    context.Advance(static_cast<double>(part.points.rows()) / static_cast<double>(targets.rows()));
  });
  return means;
}

// The kernel is symmetric, so a strip of targets needs only its own sum and twice the sum over the
// sources before it.
SelfTerm KernelEngine::Self(const SourceSet& set, const Context& context) const {
  const std::size_t strip =
      set.size() < 4 * kSourcesPerTask ? kTargetsPerTask / 4 : kTargetsPerTask;
  std::vector<double> totals(DivideUp(set.size(), strip));
  const std::size_t pairs = set.size() * set.size() / 2;
  context.ForWork(totals.size(), Operations(pairs, set.points.columns()), [&](std::size_t task) {
    // The strips with the most work go first.
    const std::size_t begin = (totals.size() - 1 - task) * strip;
    const std::size_t end = std::min(set.size(), begin + strip);
    const TargetSet targets(set.points.Rows(begin, end));
    std::vector<double> sums(targets.lanes.padded());
    AddSums(set, 0, begin, targets, sums, context);
    for (double& sum : sums) sum *= 2;
    AddSums(set, begin, end, targets, sums, context);
    for (std::size_t j = begin; j < end; ++j) totals[task] += set.weight(j) * sums[j - begin];
    context.Advance(static_cast<double>(begin * (end - begin)) / static_cast<double>(pairs + 1));
  });
  SelfTerm self = Diagonal(set);
  self.biased = Sum(totals) * Factor(set);
  return self;
}

SelfTerm KernelEngine::Diagonal(const SourceSet& set) const {
  SelfTerm self;
  for (std::size_t i = 0; i < set.size(); ++i) {
    const double square = set.weight(i) * set.weight(i);
    self.squared_weights += square;
    self.diagonal += square * (bounded() ? 1 : Evaluate(set.points[i], set.points[i]));
  }
  return self;
}

double KernelEngine::SampledMean(const SourceSet& first, const SourceSet& second,
                                 Random random) const {
  Indices left = Iota(first.size());
  random.Shuffle(left);
  Indices right = left;
  if (&first == &second) {
    std::rotate(right.begin(), right.begin() + 1, right.end());
  } else {
    right = Iota(second.size());
    random.Shuffle(right);
  }
  double total = 0;
  double weight = 0;
  for (std::size_t pair = 0; pair < std::max(left.size(), right.size()); ++pair) {
    const std::size_t i = left[pair % left.size()];
    const std::size_t j = right[pair % right.size()];
    total += first.weight(i) * second.weight(j) * Evaluate(first.points[i], second.points[j]);
    weight += first.weight(i) * second.weight(j);
  }
  return total / weight;
}

}  // namespace poolwise
