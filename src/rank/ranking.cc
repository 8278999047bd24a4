#include "rank/ranking.h"

#include "base/fail.h"
#include "rank/diagnosis.h"

namespace poolwise {
namespace {

// The alarm starts from this many of the best members, so that it does not depend on `top`.
constexpr std::size_t kLeaders = 5;

Indices MembersOf(std::span<const Scored> scores) {
  return Map(scores, [](const Scored& one) { return one.member; });
}

// The alarm and the diagnosis are put off until they are asked for, but only if every member that
// they may look at is in memory. The file may have changed by then.
void AttachChecks(const SnapshotPtr& snapshot, const std::shared_ptr<const BatchSample>& sample,
                  const std::vector<Scored>& ranked, const Indices& leaders, Ranking& ranking,
                  const Context& context) {
  const bool small = snapshot->size() <= LandmarkIndex::kMaxScannedMembers;
  const Indices needed = small ? Iota(snapshot->size()) : MembersOf(ranked);
  if (!snapshot->Holds(needed))
    context.For(needed.size(), [&](std::size_t k) { snapshot->member(needed[k], context); });

  if (snapshot->Holds(Iota(snapshot->size())) &&
      (small || !IndexesOf(*snapshot).MayReadFile(context))) {
    ranking.check_novelty = [=](const Runtime& runtime) {
      return FindNovelty(*snapshot, *sample, leaders, Context(runtime));
    };
  } else {
    ranking.check_novelty = [novelty = FindNovelty(*snapshot, *sample, leaders, context)](
                                const Runtime&) { return novelty; };
  }
  ranking.diagnose = [=, check = ranking.check_novelty](const Runtime& runtime) {
    return Diagnose(*snapshot, *sample, ranked, check(runtime), Context(runtime));
  };
  if (snapshot->Holds(needed)) return;
  ranking.diagnose = [diagnosis = ranking.diagnose(context.runtime())](const Runtime&) {
    return diagnosis;
  };
}

}  // namespace

Ranking RankBatch(const SnapshotPtr& snapshot, const Batch& batch, const RankOptions& options,
                  const MemberAccuracy& accuracy, const Context& context) {
  CheckRankOptions(options, *snapshot, batch);
  EncodingTally tally;
  const Query query(*snapshot, batch, tally, context);
  RankOptions widened = options;
  if (options.top) widened.top = std::max(*options.top, kLeaders);
  Scores scores = ScoreMembers(query, widened, Iota(snapshot->size()), context, accuracy);
  std::vector<Scored>& ranked = scores.best_first;
  const Indices leaders = MembersOf(std::span(ranked).first(std::min(ranked.size(), kLeaders)));
  ranked.resize(std::min(ranked.size(), options.top.value_or(ranked.size())));
  tally.Report(context);
  if (scores.estimated) {
    context.Notice(fmt::format(
        "the batch's own term comes from {} of its rows; the order and the gaps use them all",
        Query::kSampleRows));
  }

  const auto describe = [&](const Scored& one) {
    const MemberInfo& info = snapshot->info(one.member);
    return RankedModel{info.name, info.uri, one.mmd2, one.correction, one.accuracy};
  };
  Ranking ranking{Map(ranked, describe), options.score, batch.rows(),
                  snapshot->size(),      scores.read,   scores.estimated};
  AttachChecks(snapshot, query.SmallSample(), ranked, leaders, ranking, context);
  return ranking;
}

}  // namespace poolwise
