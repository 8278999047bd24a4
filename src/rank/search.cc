#include "rank/search.h"

#include <algorithm>
#include <cmath>

#include "simd/products.h"

namespace poolwise {
namespace {

// A sure limit on the residual of a batch whose self term is only estimated: by the triangle
// inequality, the sum of the residuals of short runs of its rows.
double ResidualByRuns(const Query& query, const Landmarks& landmarks, const Context& context) {
  constexpr std::size_t kRunRows = 2048;
  const KernelEngine& engine = query.snapshot().space().engine();
  const auto residual = [&](const SourceSet& part) {
    // Strided, so that each run resembles the whole part even if the rows are sorted.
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

  Indices waiting = candidates;
  std::vector<Scored> scores;
  // Each round is a pass over the batch, so a long batch takes fewer and larger ones.
  const std::size_t growth = query.sampled() ? 8 : 2;
  for (std::size_t round = top + 8; !waiting.empty(); round *= growth) {
    const auto end = waiting.begin() + static_cast<std::ptrdiff_t>(std::min(round, waiting.size()));
    std::ranges::nth_element(waiting, end, {}, [&](std::size_t i) { return floors[i]; });
    std::ranges::copy(
        ScoreExactly(query, {waiting.begin(), end}, Estimator::kBiased, Context(context, 0)),
        std::back_inserter(scores));
    waiting.erase(waiting.begin(), end);
    if (waiting.empty()) break;
    const auto last = scores.begin() + static_cast<std::ptrdiff_t>(top - 1);
    std::ranges::nth_element(scores, last, Better);
    std::erase_if(waiting, [&](std::size_t i) { return floors[i] + self > last->mmd2 + 2e-6; });
  }
  return scores;
}

Indices Shortlist(const Query& query, const Indices& candidates, const Context& context) {
  constexpr std::size_t kNearest = 8;
  constexpr std::size_t kLongest = 32;
  const Snapshot& snapshot = query.snapshot();
  if (candidates.size() <= LandmarkIndex::kMaxScannedMembers) return candidates;
  const Scores nearest =
      ScoreMembers(query, {.top = IndexesOf(snapshot).HasLandmarks() ? kNearest : kLongest},
                   candidates, context);
  Indices members = Map(nearest.best_first, [](const Scored& one) { return one.member; });
  if (IndexesOf(snapshot).HasLandmarks()) {
    // A mixture of whole members, fitted among the projections. Their residuals count as unrelated.
    const LandmarkIndex& index = IndexesOf(snapshot).landmarks(context);
    const auto products = [&](std::span<const float> vector) {
      return Map(candidates,
                 [&](std::size_t i) { return double{simd::Dot(index.coordinates[i], vector)}; });
    };
    const auto column = [&](std::size_t k) {
      context.Check();
      std::vector<double> values = products(index.coordinates[candidates[k]]);
      values[k] += std::pow(index.figures[candidates[k]][1], 2);
      return values;
    };
    const std::vector<double> cross =
        products(index.landmarks
                     ->Project(snapshot.space().engine().Means(query.sample(),
                                                               index.landmarks->targets(), context))
                     .coordinates);
    const Mixture mixture = FitMixture({cross, column, kLongest - kNearest});
    for (std::size_t k = 0; k < candidates.size(); ++k) {
      if (mixture.weights[k] > 0) members.push_back(candidates[k]);
    }
  }
  SortUnique(members);
  return members;
}

}  // namespace poolwise
