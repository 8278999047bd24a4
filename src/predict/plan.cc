#include "predict/plan.h"

#include "base/fail.h"
#include "predict/familiarity.h"
#include "predict/member_model.h"
#include "predict/stored_fit.h"
#include "rank/diagnosis.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Past this many, weights by rank or softmax are too small to be worth running a model for.
constexpr std::size_t kMaxRanked = 32;

// Corrections are fitted to at most this many of a batch's rows, and a batch needs this many.
constexpr std::size_t kMaxPlanRows = 512;
constexpr std::size_t kMinPlanRows = 16;

// Returns nothing unless the voters are a mixture of poolwise's own models.
std::optional<double> SampledWeight(const Snapshot& snapshot, std::span<const Voter> voters) {
  double sampled = 0;
  for (const Voter& voter : voters) {
    const MemberInfo& member = snapshot.info(voter.member);
    if (member.kind != ModelKind::kNative || (voter.class_weights.empty() && !voter.overall))
      return std::nullopt;
    sampled += member.sample_rows > 0 ? voter.weight : 0;
  }
  return sampled;
}

Adaptation Decide(const Snapshot& snapshot, const std::optional<Lessons>& lessons,
                  std::span<const Voter> voters, std::size_t rows, double chance_of_known) {
  using enum Adaptation::Outcome;
  const Task task = TaskOf(snapshot.label_type());
  if (!lessons) return {.outcome = kFewDomains, .task = task};
  const auto outcome = [&](Adaptation::Outcome outcome, double strength = 0) {
    return Adaptation{.outcome = outcome,
                      .strength = strength,
                      .trial_gain = lessons->Gain(),
                      .tested_domains = lessons->tested_domains,
                      .task = task};
  };
  // Corrections were learned on blends of the sampled members, and hold only as far as those vote.
  const std::optional<double> sampled = SampledWeight(snapshot, voters);
  if (!sampled || !lessons->can_adapt()) return outcome(kUnsupported);
  if (!lessons->adapts()) return outcome(kNoGain);
  if (rows < kMinPlanRows) return outcome(kSmallBatch);
  // They harm a known domain's rows, so they fade out between these two chances that it is one.
  constexpr double kFull = 0.35;
  constexpr double kNone = 0.7;
  constexpr double kMinStrength = 0.05;
  const double strength = *sampled * std::min((kNone - chance_of_known) / (kNone - kFull), 1.0);
  return strength < kMinStrength ? outcome(kKnownDomain)
                                 : outcome(kAdapted, std::min(strength, 1.0));
}

}  // namespace

bool Plan::LikeTrials(const Snapshot& snapshot) const {
  return SampledWeight(snapshot, voters).value_or(0) > 0.5;
}

Record Plan::Save(const Snapshot& snapshot) const {
  const auto save = [](const Voter& voter) {
    Record record;
    record.PutCount("member", voter.member)
        .PutCount("overall", voter.overall)
        .PutOne("weight", voter.weight)
        .Put("class_weights", voter.class_weights)
        .PutOne("trust", voter.trust);
    return record;
  };
  Record record;
  record.PutOne("pool", snapshot.Signature())
      .Put("voters", Map(voters, save))
      .PutCount("outcome", adaptation.outcome)
      .PutOne("strength", adaptation.strength)
      .PutOne("trial_gain", adaptation.trial_gain)
      .PutCount("tested_domains", adaptation.tested_domains)
      .PutOne("chance_of_known", chance_of_known)
      .PutOne("positive", decision.positive);
  if (decision.coverage) record.PutOne("coverage", *decision.coverage);
  if (decision.threshold) record.PutOne("threshold", *decision.threshold);
  if (adaptation.strength > 0) record.PutOne("rows", SaveCells(rows));
  return record;
}

Plan Plan::Load(const Record& record, const Snapshot& snapshot, const Context& context) {
  if (record.GetOne<std::string>("pool") != snapshot.Signature())
    Fail<DataError>("the weights belong to another state of the pool.");
  RequireStored(!record.Get<Record>("voters").empty(), "voters");
  Plan plan{Map(record.Get<Record>("voters"), [&](const Record& stored) {
    Voter voter{stored.GetCount("member", snapshot.size() - 1), stored.GetFlag("overall"),
                stored.GetOne<double>("weight"), stored.Get<double>("class_weights"),
                stored.GetOne<double>("trust")};
    RequireStored(
        voter.class_weights.empty() ||
            voter.class_weights.size() == snapshot.member(voter.member, context)->class_count(),
        "voters");
    return voter;
  })};
  plan.adaptation = {.outcome = record.GetEnum<Adaptation::Outcome>("outcome"),
                     .strength = record.GetOne<double>("strength"),
                     .trial_gain = record.GetOne<double>("trial_gain"),
                     .tested_domains = record.GetCount("tested_domains"),
                     .task = TaskOf(snapshot.label_type())};
  plan.chance_of_known = record.GetOne<double>("chance_of_known");
  plan.decision.positive = record.GetOne<std::string>("positive");
  if (record.Has("coverage")) plan.decision.coverage = record.GetOne<double>("coverage");
  if (record.Has("threshold")) plan.decision.threshold = record.GetOne<double>("threshold");
  CheckLimits(plan.decision);
  if (plan.adaptation.strength == 0) return plan;
  plan.rows = LoadCells(record.GetOne<Record>("rows"), snapshot.schema());
  RequireStored(plan.rows.rows() >= kMinPlanRows && plan.rows.rows() <= kMaxPlanRows, "rows");
  return plan;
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
  Plan plan{.decision = options.decision};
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
  if (combine == Combine::kBlend) ApplyFit(plan, evidence, options, context);
  return plan;
}

void Planner::ApplyFit(Plan& plan, const Evidence& evidence, const BlendOptions& options,
                       const Context& context) const {
  // A fit may take long enough for a writer to remove a member, so their models are read first.
  if (snapshot_->sampled_members() > 1) {
    context.For(plan.voters.size(), [&](std::size_t k) {
      LoadMemberModel(*snapshot_, plan.voters[k].member, /*overall=*/false, context);
    });
  }
  const FitPtr fit = FitOf(*snapshot_, context);
  double& chance_of_known = plan.chance_of_known;
  const Table rows = fit->lessons ? evidence.Rows(kMaxPlanRows) : Table();
  if (fit->lessons && !plan.voters.front().class_weights.empty())
    chance_of_known = fit->lessons->familiarity.Chance(Match(mixer_, plan.voters, rows, context));
  if (options.adapt == Adapt::kAuto)
    plan.adaptation = Decide(*snapshot_, fit->lessons, plan.voters, rows.rows(), chance_of_known);
  if (plan.adaptation.strength > 0) plan.rows = rows;
  AddOverallVoters(
      *snapshot_,
      [&](const Voter& voter) {
        return fit->Trust(snapshot_->info(voter.member), voter.weight, chance_of_known);
      },
      plan.voters);
}

Plan PlanBatch(const SnapshotPtr& snapshot, const Batch& batch, const BlendOptions& options,
               const Context& context, Novelty* novelty) {
  CheckLimits(options);
  CheckLimits(options.decision);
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
