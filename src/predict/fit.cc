#include "predict/fit.h"

#include "model/parts.h"
#include "model/recipe.h"
#include "model/target.h"
#include "predict/member_model.h"
#include "predict/trust.h"

namespace poolwise {
namespace {

// Under a time limit, the members have had half of it. The trials get most of what this leaves.
constexpr double kOverallTimeShare = 0.35;

// Returns the options that trained the most rows.
TrainOptions CommonRecipe(std::span<const SampledDomain> domains) {
  std::map<std::string, std::size_t> rows;
  for (const SampledDomain& domain : domains)
    rows[SaveRecipe(domain.sample.recipe).Serialize()] += domain.sample.data.features.rows();
  const auto most = std::ranges::max_element(rows, {}, [](const auto& one) { return one.second; });
  return LoadRecipe(Record::Parse(most->first));
}

std::vector<SampledDomain> LoadDomains(const Snapshot& snapshot, const Context& context) {
  const Indices members = snapshot.Sampled();
  std::vector<std::optional<Sample>> samples(members.size());
  context.For(members.size(),
              [&](std::size_t k) { samples[k] = snapshot.LoadSample(members[k], context); });
  return Map(Iota(members.size()),
             [&](std::size_t k) { return SampledDomain{members[k], std::move(*samples[k])}; });
}

std::vector<float> OwnClassProbabilities(const Model& model, const Dataset& data,
                                         const Context& context) {
  const Predictions predictions = PredictQuietly(*AsMemberModel(model), data.features, context);
  return Map(Iota(predictions.rows()), [&](std::size_t row) {
    const std::size_t column = IndexOf(predictions.classes, data.labels->text(row));
    return column < predictions.classes.size()
               ? static_cast<float>(predictions.probabilities_of(row)[column])
               : 0;
  });
}

// `held_out` is the overall model's figure for each row of the domain, and `labels` its class.
double TrustWhenKnown(const Snapshot& snapshot, const SampledDomain& domain, const Model& overall,
                      std::span<const float> held_out, std::span<const std::size_t> labels,
                      const ClassCosts& costs, const TrainOptions& recipe, const Context& context) {
  constexpr double kPriorRows = 20;
  constexpr std::size_t kMaxScoredRows = 100;
  const Sample& sample = domain.sample;
  const Dataset data = WithClassWeights(sample.data, recipe.class_weights);
  const auto fit = [&](const Indices& rows, std::span<const float> members,
                       std::span<const float> whole) {
    const auto example = [&](std::size_t i) {
      return TrustExample{members[i], whole[i], labels[rows[i]],
                          data.weights.empty() ? 1 : data.weights[rows[i]]};
    };
    const auto examples = Map(Iota(rows.size()), example);
    return snapshot.regresses() ? FitTrustInValues(examples, PoolFit::kDefaultTrust, kPriorRows)
                                : FitTrust(examples, costs, PoolFit::kDefaultTrust, kPriorRows);
  };
  const auto paired = [&](std::size_t row) {
    return !std::isnan(sample.held_out[row] + held_out[row]);
  };
  if (const Indices rows = Iota(held_out.size());
      snapshot.regresses() || std::ranges::any_of(rows, paired))
    return fit(rows, sample.held_out, held_out);
  // The papers' methods hold no rows out. Rows that both models have seen flatter both, but still
  // show a rule that the overall model could not learn.
  const Indices rows = Random(recipe.seed).Sample(held_out.size(), kMaxScoredRows);
  const Dataset seen = data.Take(rows);
  return fit(rows,
             OwnClassProbabilities(snapshot.model(domain.member, false, context), seen, context),
             OwnClassProbabilities(overall, seen, context));
}

}  // namespace

PoolFit::PoolFit(const Snapshot& snapshot, const Context& context) {
  const std::vector<SampledDomain> domains = LoadDomains(snapshot, context);
  if (domains.size() < 2) return;
  TrainOptions recipe = CommonRecipe(domains);
  if (snapshot.settings().metric) recipe.metric = snapshot.settings().metric;
  const Dataset all = Concatenate(Map(domains, [](const auto& one) { return one.sample.data; }));
  const bool has_overall = snapshot.info(domains.front().member).has_overall;
  std::vector<float> held_out;
  context.ForSteps(2, [&](std::size_t job, const Context& step) {
    if (job == 0 && has_overall) {
      const TrainOptions options = WithTimeShare(recipe, kOverallTimeShare);
      overall = Training(all, options, step).Fit(options, step, &held_out);
    } else if (job == 1) {
      lessons = RunTrials(snapshot, domains, all, recipe, step);
    }
  });
  if (!overall) return;

  Indices starts = {0};
  for (const SampledDomain& domain : domains)
    starts.push_back(starts.back() + domain.sample.data.features.rows());
  const Factor labels = ClassesOrThirds(all);
  const ClassCosts costs = CostsFor(all, labels, recipe);
  std::vector<std::optional<double>> trusts(domains.size());
  context.For(domains.size(), [&](std::size_t d) {
    if (!domains[d].sample.trained()) return;
    const auto own = [&](const auto& values) {
      return std::span(values).subspan(starts[d], starts[d + 1] - starts[d]);
    };
    trusts[d] = TrustWhenKnown(snapshot, domains[d], *overall, own(held_out), own(labels.codes),
                               costs, recipe, context);
  });
  for (std::size_t d = 0; d < domains.size(); ++d) {
    if (trusts[d]) trust_when_known[snapshot.info(domains[d].member).name] = *trusts[d];
  }
}

PoolFit::PoolFit(const Record& record, const Schema& schema) {
  if (record.Has("overall")) overall = Model::Parse(record.GetOne<std::string>("overall"));
  const auto& names = record.Get<std::string>("members");
  const auto& trusts = record.Get<double>("trusts", names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    RequireStored(trusts[i] > 0 && trusts[i] < 1, "trusts");
    trust_when_known[names[i]] = trusts[i];
  }
  if (record.Has("lessons")) lessons.emplace(record.GetOne<Record>("lessons"), schema);
}

Record PoolFit::Save() const {
  Record record;
  if (overall) record.PutOne("overall", overall->Serialize());
  record.Put("members", Map(trust_when_known, [](const auto& one) { return one.first; }))
      .Put("trusts", Map(trust_when_known, [](const auto& one) { return one.second; }));
  if (lessons) record.PutOne("lessons", lessons->Save());
  return record;
}

FitSummary PoolFit::Summary(const Snapshot& snapshot) const {
  FitSummary summary{.has_overall = overall.has_value(),
                     .member_share = overall ? kDefaultTrust : 1,
                     .task = TaskOf(snapshot.label_type())};
  for (std::size_t i = 0; i < snapshot.size(); ++i) {
    summary.sampled_members += snapshot.info(i).sample_rows > 0 ? 1 : 0;
    summary.sample_rows += snapshot.info(i).sample_rows;
  }
  if (!lessons) return summary;
  summary.tested_domains = lessons->tested_domains;
  summary.ordered = lessons->ordered;
  summary.member_share = lessons->trust_when_new;
  summary.unadapted =
      lessons->values ? lessons->values->unadapted.rmse() : lessons->scores.unadapted;
  summary.adapted = lessons->values ? lessons->values->adapted.rmse() : lessons->scores.adapted;
  summary.skewed_unadapted = lessons->scores.skewed_unadapted;
  summary.skewed_adapted = lessons->scores.skewed_adapted;
  return summary;
}

double PoolFit::Trust(const MemberInfo& member, double weight, double chance_of_known) const {
  // A member with less of the weight than this also votes on many rows that are not its domain's.
  constexpr double kOwnBatch = 0.7;
  const auto known = trust_when_known.find(member.name);
  if (known == trust_when_known.end()) return kDefaultTrust;
  return lessons ? std::lerp(lessons->trust_when_new, known->second,
                             chance_of_known * std::min(weight / kOwnBatch, 1.0))
                 : known->second;
}

}  // namespace poolwise
