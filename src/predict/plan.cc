#include "predict/plan.h"

#include "base/fail.h"
#include "predict/member_model.h"
#include "rank/diagnosis.h"

namespace poolwise {
namespace {

// Past this many, weights by rank or softmax are too small to be worth running a model for.
constexpr std::size_t kMaxRanked = 32;

}  // namespace

Record Plan::Save(const Snapshot& snapshot) const {
  const auto save = [](const Voter& voter) {
    Record record;
    record.PutCount("member", voter.member)
        .PutCount("overall", voter.overall)
        .PutOne("weight", voter.weight)
        .Put("class_weights", voter.class_weights);
    return record;
  };
  Record record;
  record.PutOne("pool", snapshot.Signature()).Put("voters", Map(voters, save));
  return record;
}

Plan Plan::Load(const Record& record, const Snapshot& snapshot, const Context& context) {
  if (record.GetOne<std::string>("pool") != snapshot.Signature())
    Fail<DataError>("the weights belong to another state of the pool.");
  RequireStored(!record.Get<Record>("voters").empty(), "voters");
  return {Map(record.Get<Record>("voters"), [&](const Record& stored) {
    Voter voter{stored.GetCount("member", snapshot.size() - 1), stored.GetFlag("overall"),
                stored.GetOne<double>("weight"), stored.Get<double>("class_weights")};
    RequireStored(
        voter.class_weights.empty() ||
            voter.class_weights.size() == snapshot.member(voter.member, context)->class_count(),
        "voters");
    return voter;
  })};
}

Indices RunnableMembers(const Snapshot& snapshot, const ExternalModels& external) {
  return Where(snapshot.size(), [&](std::size_t i) { return CanRun(snapshot.info(i), external); });
}

Plan Planner::Make(const Evidence& evidence, const BlendOptions& options, const Context& context) {
  const Indices runnable = RunnableMembers(*snapshot_, options.external);
  if (runnable.empty()) {
    Fail<DataError>(
        "no member of the pool has a model that can be run here. Add one with {}, or use `rank`.",
        Spelled("--target or --model", "labels or model=", "labels or a model"));
  }
  if (runnable.size() < snapshot_->size()) {
    context.Notice(fmt::format("passed over {} with no model that can be run here",
                               Counted(snapshot_->size() - runnable.size(), "member")));
  }

  // The shortlist and the class means each take this share of the progress bar.
  constexpr double kStepShare = 0.5;
  const Combine combine = options.combine.value_or(*snapshot_->options().combine);
  const Indices mixed = combine == Combine::kBlend
                            ? evidence.Shortlist(runnable, Context(context, kStepShare))
                            : Indices();
  Plan plan;
  if (mixed.empty()) {
    RankOptions ranking{.top = options.top, .score = options.score, .external = options.external};
    if (combine != Combine::kUniform)
      ranking.top = combine == Combine::kBest ? 1 : options.top.value_or(kMaxRanked);
    plan.voters = VotersByScore(evidence.Rank(runnable, ranking, context), combine);
  } else {
    plan.voters =
        mixer_.Fit(mixed, evidence.ClassMeans(mixed, Context(context, kStepShare)), context);
  }
  if (options.top) KeepHeaviest(plan.voters, *options.top);
  if (combine == Combine::kBlend) AddOverallVoters(*snapshot_, plan.voters);
  return plan;
}

Plan PlanBatch(const SnapshotPtr& snapshot, const Batch& batch, const BlendOptions& options,
               const Context& context, Novelty* novelty) {
  CheckLimits(options);
  CheckRankOptions({.score = options.score}, *snapshot, batch);
  if (options.combine.value_or(*snapshot->options().combine) == Combine::kBlend &&
      options.score != Score::kMmd) {
    Fail<OptionError>(
        "blend fits its own weights; to weigh by a score, set {} to best, softmax or rank",
        Mention(&BlendOptions::combine));
  }
  EncodingTally ignored;  // The models will report the same filled cells.
  const Query query(*snapshot, batch, ignored, context);
  Plan plan = Planner(snapshot).Make(BatchEvidence(query), options, context);
  if (novelty == nullptr) return plan;
  Indices nearest;
  for (const Voter& voter : plan.voters) {
    if (!voter.overall && nearest.size() < kMaxRanked) nearest.push_back(voter.member);
  }
  *novelty = FindNovelty(*snapshot, *query.SmallSample(), std::move(nearest), context);
  return plan;
}

}  // namespace poolwise
