#include "pool/scoring.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "simd/kernel_sums.h"
#include "simd/products.h"

namespace poolwise {
namespace {

bool Better(const Scored& a, const Scored& b) {
  return std::tuple(a.score(), a.mmd2, a.member) < std::tuple(b.score(), b.mmd2, b.member);
}

Scored FromTerms(std::size_t member, const SelfTerm& self, double correction, double cross,
                 const SelfTerm& batch, Estimator estimator) {
  if (estimator == Estimator::kUnbiased)
    return {member, self.Unbiased() - 2 * cross + batch.Unbiased()};
  return {member, std::max(self.biased - 2 * cross + batch.biased, 0.0) - correction, correction};
}

std::vector<Scored> ScoreExactly(const Query& query, std::span<const std::size_t> members,
                                 Estimator estimator, const Context& context) {
  const SelfTerm& batch = query.Self(context);
  std::vector<Scored> scores(members.size());
  query.ForEachCross(members, context,
                     [&](std::size_t k, const Member& member, std::span<const double> cross) {
                       scores[k] = FromTerms(members[k], member.self, member.correction,
                                             member.Mean(cross), batch, estimator);
                     });
  return scores;
}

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

// Scores members in the order of their floors, until the next floor is above the k-th best score.
std::vector<Scored> ScoreBest(const Query& query, const Indices& candidates, std::size_t top,
                              const Context& context) {
  const Snapshot& snapshot = query.snapshot();
  const LandmarkIndex& index = snapshot.landmarks(context);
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

bool MomentsAreCheaper(const Query& query) {
  const Snapshot& snapshot = query.snapshot();
  if (!snapshot.HasMoments() || !query.batch().summaries().empty()) return false;
  const std::size_t width = snapshot.space().encoder().width();
  const auto rows = static_cast<double>(query.batch().rows());
  const double by_moments = Moments::Terms(snapshot.space().engine(), width) *
                            (rows + static_cast<double>(snapshot.size()));
  const double directly =
      rows * (snapshot.stored_rows() + static_cast<double>(query.sample().size()) / 2) *
      static_cast<double>(width + 40) / 4;
  return !snapshot.all_have_rows() || by_moments < directly;
}

std::vector<Scored> ScoreByMoments(const Query& query, const Indices& candidates,
                                   Estimator estimator, const Context& context) {
  const MomentIndex& index = query.snapshot().moments(context);
  SelfTerm batch;
  const std::vector<double> moments = query.SumOverParts(
      [&](const SourceSet& part) {
        const SelfTerm own = query.snapshot().space().engine().Diagonal(part);
        batch.diagonal += own.diagonal;
        batch.squared_weights += own.squared_weights;
        return index.map.Of(part, context);
      },
      context);
  batch.biased = simd::ExactDot(moments, moments);
  return Map(candidates, [&](std::size_t i) {
    const SelfTerm self{index.figures[i][0], index.figures[i][1], index.figures[i][2]};
    return FromTerms(i, self, 0, simd::ExactDot(index.moments[i], moments), batch, estimator);
  });
}

std::vector<Scored> ScoreByTransform(const Query& query, const TransformIndex& index,
                                     const Indices& candidates, Estimator estimator,
                                     const Context& context) {
  const std::vector<double> features = query.SumOverParts(
      [&](const SourceSet& part) { return index.transform->Features(part, context); }, context);
  return Map(candidates, [&](std::size_t i) {
    const MemberPtr member = query.snapshot().member(i, context);
    return FromTerms(i, member->self, member->correction,
                     simd::ExactDot(index.coefficients[i], features), query.Self(context),
                     estimator);
  });
}

std::vector<Scored> ScoreByRandomPairs(const Query& query, const Indices& candidates, Random random,
                                       const Context& context) {
  const KernelEngine& engine = query.snapshot().space().engine();
  const double batch = engine.SampledMean(query.sample(), query.sample(), random);
  std::vector<Scored> scores(candidates.size());
  context.ForSteps(candidates.size(), [&](std::size_t k, const Context& step) {
    const MemberPtr member = query.snapshot().member(candidates[k], step);
    const double cross = engine.SampledMean(
        query.sample(), SourceSet(member->points, member->weights), random.Fork(1));
    scores[k] = {candidates[k], member->self.Unbiased() - 2 * cross + batch};
  });
  return scores;
}

Scores ScoreByMmd(const Query& query, const RankOptions& options, const Indices& candidates,
                  const Context& context) {
  const Snapshot& snapshot = query.snapshot();
  const auto all_read = [](const std::vector<Scored>& scores) {
    return Scores{.best_first = scores, .read = scores.size()};
  };
  if (options.estimator == Estimator::kLinear)
    return all_read(ScoreByRandomPairs(query, candidates, Random(options.seed), context));
  if (MomentsAreCheaper(query))
    return {ScoreByMoments(query, candidates, options.estimator, context)};
  RequireStored(snapshot.all_have_rows(), "moments");
  if (options.ifgt_error) {
    const auto index = snapshot.transform(*options.ifgt_error, context);
    if (index->transform)
      return {ScoreByTransform(query, *index, candidates, options.estimator, context)};
    context.Notice(
        fmt::format("the fast Gauss transform would need too many terms in {} dimensions, so the "
                    "sums are exact",
                    snapshot.space().encoder().width()));
  }
  const bool bounded = options.top && options.estimator == Estimator::kBiased &&
                       snapshot.HasLandmarks() && query.batch().summaries().empty() &&
                       *options.top < candidates.size() / 4;
  return all_read(bounded ? ScoreBest(query, candidates, *options.top, context)
                          : ScoreExactly(query, candidates, options.estimator, context));
}

}  // namespace

void CheckRankOptions(const RankOptions& options, const Head& head, const Batch& batch) {
  if (options.top == 0U) Fail<OptionError>("top must be 1 or more");
  if ((options.score == Score::kJoint || options.score == Score::kAccuracy) && !batch.labels()) {
    Fail<OptionError>(
        "the joint and accuracy scores need the batch's labels; name their column with --target");
  }
  if (options.score != Score::kMmd &&
      (options.estimator != Estimator::kBiased || options.ifgt_error)) {
    Fail<OptionError>("only the score mmd has other estimators and the fast Gauss transform");
  }
  if (options.estimator != Estimator::kBiased && batch.rows() == 1) {
    Fail<DataError>("the unbiased estimators need at least 2 rows, and the batch has 1.");
  }
  if (!options.ifgt_error) return;
  if (!(*options.ifgt_error >= 2e-6 && *options.ifgt_error < 1)) {
    Fail<OptionError>("the transform's error is {}; give a number from 2e-6 up to 1",
                      *options.ifgt_error);
  }
  if (head.options.kernel->type != Kernel::Type::kGaussian ||
      options.estimator == Estimator::kLinear || !batch.summaries().empty()) {
    Fail<OptionError>(
        "the fast Gauss transform needs a Gaussian kernel, a batch in one place, and an estimator "
        "that uses every pair");
  }
}

Scores ScoreMembers(const Query& query, const RankOptions& options, const Indices& candidates,
                    const Context& context) {
  const bool from_rows = options.score == Score::kClasswise || options.score == Score::kJoint ||
                         options.estimator == Estimator::kLinear;
  if (from_rows && !query.snapshot().all_have_rows())
    Fail<OptionError>("this score needs stored rows, and some members hold none");
  Scores scores{.read = candidates.size()};
  if (options.score == Score::kClasswise) {
    scores.best_first = ScoreClasswise(query, candidates, context);
  } else if (options.score == Score::kJoint) {
    scores.best_first = ScoreJoint(query, candidates, context);
  } else if (options.score == Score::kAccuracy) {
    scores = ScoreByMmd(query, {}, candidates, Context(context, 0));
    for (Scored& one : scores.best_first) {
      one.accuracy = Accuracy(query, one.member, options.external,
                              Context(context, 1 / static_cast<double>(candidates.size())));
    }
  } else {
    scores = ScoreByMmd(query, options, candidates, context);
  }
  if (!std::ranges::all_of(scores.best_first,
                           [](const Scored& one) { return std::isfinite(one.mmd2); })) {
    Fail<DataError>("the kernel's values overflow. Standardise the columns, or lower the degree.");
  }
  scores.estimated = query.sampled() && !MomentsAreCheaper(query);
  std::ranges::sort(scores.best_first, Better);
  scores.best_first.resize(
      std::min(scores.best_first.size(), options.top.value_or(candidates.size())));
  return scores;
}

Indices Shortlist(const Query& query, const Indices& candidates, const Context& context) {
  constexpr std::size_t kNearest = 8;
  constexpr std::size_t kLongest = 32;
  const Snapshot& snapshot = query.snapshot();
  if (candidates.size() <= LandmarkIndex::kLeastMembers) return candidates;
  const Scores nearest = ScoreMembers(query, {.top = snapshot.HasLandmarks() ? kNearest : kLongest},
                                      candidates, context);
  Indices members = Map(nearest.best_first, [](const Scored& one) { return one.member; });
  if (snapshot.HasLandmarks()) {
    // A mixture of whole members, fitted among the projections. Their residuals count as unrelated.
    const LandmarkIndex& index = snapshot.landmarks(context);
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
