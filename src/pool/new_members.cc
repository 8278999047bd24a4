#include "pool/new_members.h"

#include "base/fail.h"
#include "mmd/moments.h"
#include "model/parts.h"
#include "model/recipe.h"
#include "pool/eraser.h"

namespace poolwise {
namespace {

using Source = AddOptions::Source;

// Under a time limit, members that will have an overall model get this share, and it the rest.
constexpr double kMembersTimeShare = 0.5;

std::size_t MaxSampleRows(const AddOptions& options, const PoolSettings& settings,
                          const PoolSpec& spec) {
  // The overall model is trained on the samples, so these are as high as a file can bear.
  constexpr std::size_t kUsualRows = 1'000'000;
  constexpr std::size_t kMaxCells = std::size_t{1} << 27U;
  if (settings.no_rows.value_or(false)) return 0;
  const std::size_t wanted =
      options.source == Source::kTrain
          ? settings.keep_rows.value_or(spec.options.combine == Combine::kBlend ? kUsualRows : 0)
          : options.keep_rows.value_or(0);
  return std::min(wanted, kMaxCells / spec.schema.fields.size());
}

// Moments are valid in only one space. It is the pinned one, or else the one that the old members
// and the new make together.
Space SpaceForMoments(const Catalog& pool, const PoolSpec& spec, std::span<const NewMember> members,
                      const Context& context) {
  MemberCopies old;
  if (const std::optional<PoolInfo> info = pool.Summary(context))
    old = pool.Copy([&](const std::string&) { return !info->pinned; }, context);
  if (!old.spec.space.empty())
    return {Record::Parse(old.spec.space), old.spec.schema, *spec.options.kernel};
  context.Notice(
      "pinned the pool's scaling, since moments cannot be scaled again without their rows");
  const auto load = [&](std::size_t i) {
    return (i < members.size() ? members[i] : old.members[i - members.size()]).fingerprint;
  };
  const auto hashes = Map(Iota(members.size() + old.members.size()),
                          [&](std::size_t i) { return Hash(load(i).Save().Serialize()); });
  return SpaceOf(spec.options, hashes, load, Context(context, 0));
}

// Swaps each member's rows for their moments, and returns the space that those are taken in.
std::string HideRows(const Catalog& pool, const PoolSpec& spec, std::span<const MemberRows> parts,
                     std::span<NewMember> members, const Context& context) {
  Space space = SpaceForMoments(pool, spec, members, context);
  for (const NewMember& member : members) {
    space.ReuseForgotten(member.fingerprint.Stats());
    RequireVisible(space, member.fingerprint.Stats(), spec.schema);
  }
  if (const double terms = Moments::Terms(space.engine(), space.encoder().width());
      terms > Moments::kMaxTerms) {
    Fail<OptionError>(
        "degree {} in {} dimensions has {:.3g} moments, and the limit is {:g}; lower the degree, "
        "or store rows",
        space.engine().kernel().degree, space.encoder().width(), terms, Moments::kMaxTerms);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const Dataset& own = parts[i].data;
    members[i].fingerprint.ReplaceByMoments(own.features, own.weights, space, context);
  }
  return space.Save().Serialize();
}

void TrainMembers(std::span<const MemberRows> parts, double time_share,
                  std::span<NewMember> members, const Context& context) {
  const double each = time_share / static_cast<double>(DivideUp(parts.size(), context.threads()));
  context.ForSteps(parts.size(), [&](std::size_t i, const Context& step) {
    const TrainOptions options = WithTimeShare(parts[i].train, each);
    std::vector<float> held_out;
    members[i].SetModel(Training(parts[i].data, options, step).Fit(options, step, &held_out));
    if (members[i].sample) members[i].sample->SetHeldOut(held_out);
  });
}

// The pool's fit cannot train an overall model for members that keep no samples, so they get one
// now, while their rows are at hand.
void ShareOverallModel(std::span<const MemberRows> parts, std::span<NewMember> members,
                       const Context& context) {
  const TrainOptions options = WithTimeShare(parts.front().train, 1 - kMembersTimeShare);
  const Dataset all = Concatenate(Map(parts, [](const MemberRows& part) { return part.data; }));
  const auto bytes = std::make_shared<std::string>(
      Training(all, options, context).Fit(options, context).Serialize());
  for (NewMember& member : members) member.overall = bytes;
}

}  // namespace

TrainOptions WithoutStoredRows(TrainOptions options, Task task) {
  const auto keeps_rows = [](const std::string& name) {
    return FindLearner(name) != nullptr && FindLearner(name)->keeps_rows;
  };
  if (const auto found = std::ranges::find_if(options.learners, keeps_rows);
      found != options.learners.end()) {
    Fail<OptionError>("{} cannot use {}, whose model is made of training rows",
                      Mention(&AddOptions::no_rows), *found);
  }
  options.learners = LearnerNames(options, task);
  std::erase_if(options.learners, keeps_rows);
  if (options.learners.empty()) options.learners = {"linear_svm"};
  return options;
}

std::vector<NewMember> MakeMembers(const Catalog& pool, std::span<const MemberRows> parts,
                                   const AddOptions& options, const PoolSettings& settings,
                                   PoolSpec& spec, const Context& context) {
  constexpr double kFingerprintShare = 0.1;  // Fingerprints take this share of the progress bar.
  const bool labelled = parts.front().data.labels.has_value();
  const std::size_t max_sample_rows = labelled ? MaxSampleRows(options, settings, spec) : 0;
  std::vector<NewMember> members(parts.size());
  Context(context, kFingerprintShare)
      .ForSteps(parts.size(), [&](std::size_t i, const Context& step) {
        const auto& [name, data, train, extends] = parts[i];
        members[i].info = {.name = name, .uri = options.uri};
        members[i].fingerprint = Fingerprint(data, spec.options, Random(train.seed), step);
        members[i].AddClasses(options.classes);
        members[i].extends = extends;
        if (max_sample_rows > 0) members[i].sample.emplace(data, max_sample_rows, train);
      });
  if (settings.no_rows.value_or(false)) spec.space = HideRows(pool, spec, parts, members, context);

  for (NewMember& member : members) {
    if (options.source == Source::kGiven) member.SetModel(*options.model);
    if (options.source == Source::kExternal) member.info.kind = ModelKind::kExternal;
  }
  if (options.source != Source::kTrain || !labelled) return members;
  const bool overall = settings.overall.value_or(true) && parts.size() > 1 &&
                       spec.options.combine == Combine::kBlend;
  const bool shared = overall && max_sample_rows == 0;
  const Context training(context, 1 - kFingerprintShare);
  TrainMembers(parts, overall ? kMembersTimeShare : 1, members,
               Context(training, shared ? kMembersTimeShare : 1));
  if (shared) ShareOverallModel(parts, members, Context(training, 1 - kMembersTimeShare));
  return members;
}

}  // namespace poolwise
