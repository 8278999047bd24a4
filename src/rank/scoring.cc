#include "rank/scoring.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "rank/search.h"
#include "simd/kernel_sums.h"

namespace poolwise {
namespace {

Scored FromTerms(std::size_t member, const SelfTerm& self, double correction, double cross,
                 const SelfTerm& batch, Estimator estimator) {
  if (estimator == Estimator::kUnbiased)
    return {member, self.Unbiased() - 2 * cross + batch.Unbiased()};
  return {member, std::max(self.biased - 2 * cross + batch.biased, 0.0) - correction, correction};
}

bool MomentsAreCheaper(const Query& query) {
  // This rough cost model only picks the route. A pair of rows costs its columns plus a fixed
  // overhead, and one term of the moments costs as much as a few columns.
  constexpr std::size_t kPairOverheadColumns = 40;
  constexpr double kColumnsPerTerm = 4;
  const Snapshot& snapshot = query.snapshot();
  if (!IndexesOf(snapshot).HasMoments() || !query.batch().summaries().empty()) return false;
  const std::size_t width = snapshot.space().encoder().width();
  const auto rows = static_cast<double>(query.batch().rows());
  const double by_moments = Moments::Terms(snapshot.space().engine(), width) *
                            (rows + static_cast<double>(snapshot.size()));
  const double directly =
      rows * (snapshot.stored_rows() + static_cast<double>(query.sample().size()) / 2) *
      static_cast<double>(width + kPairOverheadColumns) / kColumnsPerTerm;
  return !snapshot.all_have_rows() || by_moments < directly;
}

std::vector<Scored> ScoreByMoments(const Query& query, const Indices& candidates,
                                   Estimator estimator, const Context& context) {
  const MomentIndex& index = IndexesOf(query.snapshot()).moments(context);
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
    const auto index = IndexesOf(snapshot).transform(*options.ifgt_error, context);
    if (index->transform)
      return {ScoreByTransform(query, *index, candidates, options.estimator, context)};
    context.Notice(
        fmt::format("the fast Gauss transform would need too many terms in {} dimensions, so the "
                    "sums are exact",
                    snapshot.space().encoder().width()));
  }
  // The floors save time only if they can rule out most of the candidates.
  constexpr std::size_t kCandidatesPerResult = 4;
  const bool bounded = options.top && options.estimator == Estimator::kBiased &&
                       IndexesOf(snapshot).HasLandmarks() && query.batch().summaries().empty() &&
                       *options.top < candidates.size() / kCandidatesPerResult;
  return all_read(bounded ? ScoreBest(query, candidates, *options.top, context)
                          : ScoreExactly(query, candidates, options.estimator, context));
}

}  // namespace

bool Better(const Scored& a, const Scored& b) {
  return std::tuple(a.score(), a.mmd2, a.member) < std::tuple(b.score(), b.mmd2, b.member);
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

void CheckRankOptions(const RankOptions& options, const Snapshot& snapshot, const Batch& batch) {
  CheckLimits(options);
  if (snapshot.regresses() && (options.score == Score::kJoint || options.score == Score::kAccuracy))
    Fail<OptionError>(
        "the joint and accuracy scores compare classes, which a regression does not have");
  if ((options.score == Score::kJoint || options.score == Score::kAccuracy) && !batch.labels()) {
    Fail<OptionError>("the joint and accuracy scores need the batch's labels; {}", GiveLabels());
  }
  if (options.score != Score::kMmd &&
      (options.estimator != Estimator::kBiased || options.ifgt_error)) {
    Fail<OptionError>("only the score mmd has other estimators and the fast Gauss transform");
  }
  if (options.estimator != Estimator::kBiased && batch.rows() == 1) {
    Fail<DataError>("the unbiased estimators need at least 2 rows, and the batch has 1.");
  }
  if (!options.ifgt_error) return;
  if (snapshot.options().kernel->type != Kernel::Type::kGaussian ||
      options.estimator == Estimator::kLinear || !batch.summaries().empty()) {
    Fail<OptionError>(
        "the fast Gauss transform needs a Gaussian kernel, a batch in one place, and an estimator "
        "that uses every pair");
  }
}

Scores ScoreMembers(const Query& query, const RankOptions& options, const Indices& candidates,
                    const Context& context, const MemberAccuracy& accuracy) {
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
      one.accuracy =
          accuracy(one.member, Context(context, 1 / static_cast<double>(candidates.size())));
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

}  // namespace poolwise
