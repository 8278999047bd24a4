#include "rank/search.h"

#include <algorithm>
#include <cmath>

#include "simd/products.h"

namespace poolwise {
namespace {

// Bounds the residual of a batch whose self term is only estimated. By the triangle inequality, it
// is at most the sum of the residuals of short runs of the batch's rows.
double ResidualByRuns(const Query& query, const Landmarks& landmarks, const Context& context) {
  // Longer runs give a tighter bound, but a run's self term takes time quadratic in its rows.
  constexpr std::size_t kRunRows = 2048;
  const KernelEngine& engine = query.snapshot().space().engine();
  const auto residual = [&](const SourceSet& part) {
    // The runs are strided, so that each resembles the whole part even if the rows are sorted.
    std::vector<double> terms(DivideUp(part.size(), kRunRows));
    context.For(terms.size(), [&](std::size_t run) {
      Matrix<double> points(DivideUp(part.size() - run, terms.size()), part.points.columns());
      for (std::size_t i = 0; i < points.rows(); ++i)
        std::ranges::copy(part.points[run + i * terms.size()], points[i].begin());
      const SourceSet set(points);
      const Projection projection =
          landmarks.Project(engine.Means(set, landmarks.targets(), context));
      terms[run] = part.scale / set.scale *
                   ResidualBound(projection, engine.Self(set, Context(context, 0)).biased);
    });
    return std::vector{Sum(terms)};
  };
  return query.SumOverParts(residual, context).front();
}

}  // namespace

std::vector<Scored> ScoreBest(const Query& query, const Indices& candidates, std::size_t top,
                              const Context& context) {
  const Snapshot& snapshot = query.snapshot();
  const LandmarkIndex& index = IndexesOf(snapshot).landmarks(context);
  const KernelEngine& engine = snapshot.space().engine();
  const Projection projection = index.landmarks->Project(query.SumOverParts(
      [&](const SourceSet& part) {
        return engine.Means(part, index.landmarks->targets(), context);
      },
      context));
  const double self = query.Self(context).biased;
  const std::vector<double> floors =
      index.Floors(projection,
                   query.sampled() ? ResidualByRuns(query, *index.landmarks, context)
                                   : ResidualBound(projection, self),
                   context);

  // The floors are not in the exact order of the scores, so the first round scores a few extra.
  constexpr std::size_t kExtraInFirstRound = 8;
  // Each round is a pass over the batch, so a long batch takes fewer and larger ones.
  constexpr std::size_t kRoundGrowth = 2;
  constexpr std::size_t kRoundGrowthForLongBatch = 8;
  // A member is ruled out only if its floor is too high by more than the scores' rounding.
  constexpr double kRoundingMargin = 2e-6;
  Indices waiting = candidates;
  std::vector<Scored> scores;
  const std::size_t growth = query.sampled() ? kRoundGrowthForLongBatch : kRoundGrowth;
  for (std::size_t round = top + kExtraInFirstRound; !waiting.empty(); round *= growth) {
    const auto end = waiting.begin() + static_cast<std::ptrdiff_t>(std::min(round, waiting.size()));
    std::ranges::nth_element(waiting, end, {}, [&](std::size_t i) { return floors[i]; });
    std::ranges::copy(
        ScoreExactly(query, {waiting.begin(), end}, Estimator::kBiased, Context(context, 0)),
        std::back_inserter(scores));
    waiting.erase(waiting.begin(), end);
    if (waiting.empty()) break;
    const auto last = scores.begin() + static_cast<std::ptrdiff_t>(top - 1);
    std::ranges::nth_element(scores, last, Better);
    std::erase_if(waiting,
                  [&](std::size_t i) { return floors[i] + self > last->mmd2 + kRoundingMargin; });
  }
  return scores;
}

Indices Shortlist(const Query& query, const Indices& candidates, const Context& context) {
  // The list has the nearest members, and room for those that a mixture picks. A longer one would
  // miss fewer parts of a mixed batch, and make the blend slower to fit.
  constexpr std::size_t kNearest = 8;
  constexpr std::size_t kMaxMembers = 32;
  const Snapshot& snapshot = query.snapshot();
  if (candidates.size() <= LandmarkIndex::kMaxScannedMembers) return candidates;
  const Scores nearest =
      ScoreMembers(query, {.top = IndexesOf(snapshot).HasLandmarks() ? kNearest : kMaxMembers},
                   candidates, context);
  Indices members = Map(nearest.best_first, [](const Scored& one) { return one.member; });
  if (IndexesOf(snapshot).HasLandmarks()) {
    // This fits a mixture of whole members by their projections. Their residuals are taken to be
    // orthogonal to each other.
    const LandmarkIndex& index = IndexesOf(snapshot).landmarks(context);
    const auto products = [&](std::span<const float> vector) {
      return Map(candidates,
                 [&](std::size_t i) { return double{simd::Dot(index.coordinates[i], vector)}; });
    };
    const auto column = [&](std::size_t k) {
      context.Check();
      std::vector<double> values = products(index.coordinates[candidates[k]]);
      values[k] += std::pow(index.figures[candidates[k]][LandmarkIndex::kResidualBound], 2);
      return values;
    };
    const std::vector<double> cross =
        products(index.landmarks
                     ->Project(snapshot.space().engine().Means(query.sample(),
                                                               index.landmarks->targets(), context))
                     .coordinates);
    const Mixture mixture = FitMixture({cross, column, kMaxMembers - kNearest});
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      if (mixture.weights[k] > 0) members.push_back(candidates[k]);
    }
  }
  SortUnique(members);
  return members;
}

}  // namespace poolwise
