// Reports on what a pool has learned, and on what it did with a batch.
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/names.h"
#include "report/document.h"

namespace poolwise {
namespace {

using Outcome = Adaptation::Outcome;

std::string TrialGain(const Adaptation& adaptation) {
  const double gain = 100 * adaptation.trial_gain;
  return fmt::format("{} in the pool's trials on {} of its own",
                     adaptation.task == Task::kRegress
                         ? fmt::format("{:+.1f}% RMSE", -gain)
                         : fmt::format("{:+.1f} points of accuracy", gain),
                     Counted(adaptation.tested_domains, "domain"));
}

// Returns a clause that says what was done, or nothing if the user turned that off.
std::string Account(const Adaptation& adaptation) {
  switch (adaptation.outcome) {
    case Outcome::kOff:
      break;
    case Outcome::kFewDomains:
      return fmt::format("not adapted, since that needs {} domains with samples of 10 rows or more",
                         FitSummary::kMinDomains);
    case Outcome::kNoGain:
      return fmt::format("not adapted, since that gained nothing on {} of the pool's own",
                         Counted(adaptation.tested_domains, "domain"));
    case Outcome::kUnsupported:
      return "not adapted, since the corrections cannot work with these models, columns or classes";
    case Outcome::kSmallBatch:
      return "not adapted, since there are too few rows";
    case Outcome::kKnownDomain:
      return "not adapted, since the rows are like domains that the pool knows";
    case Outcome::kAdapted:
      return fmt::format("{}adapted to the rows ({})", adaptation.strength < 0.95 ? "partly " : "",
                         TrialGain(adaptation));
  }
  return "";
}

Json AdaptationJson(const Adaptation& adaptation) {
  return {{"adaptation", NameOf(adaptation.outcome)},
          {"strength", adaptation.strength},
          {"trial_gain", adaptation.trial_gain},
          {"tested_domains", adaptation.tested_domains}};
}

std::string TrialScore(const FitSummary& fit, double score) {
  return fit.task == Task::kRegress ? SpellValue(score) : Percent(score);
}

std::string FitConclusion(const FitSummary& fit) {
  if (fit.sampled_members == 0)
    return "The pool has no samples to fit itself on, so it blends without corrections.";
  const std::string samples = fmt::format("Fitted on {} of {}{}", Counted(fit.sample_rows, "row"),
                                          Counted(fit.sampled_members, "member"),
                                          fit.has_overall ? ", with an overall model" : "");
  if (fit.tested_domains == 0) {
    return fmt::format(
        "{}. It blends without corrections, which need {} domains with samples of 10 rows or more.",
        samples, FitSummary::kMinDomains);
  }
  return fmt::format(
      "{}. On {} of its own, each predicted from {}, the blend {}, and {} when adapted.", samples,
      Counted(fit.tested_domains, "domain"), fit.ordered ? "earlier ones" : "the others",
      fit.task == Task::kRegress ? "had an RMSE of " + TrialScore(fit, fit.unadapted)
                                 : "was " + TrialScore(fit, fit.unadapted) + " right",
      TrialScore(fit, fit.adapted));
}

}  // namespace

Report Describe(const FitSummary& fit) {
  Section trials;
  Json json = {{"sampled_members", fit.sampled_members},
               {"sample_rows", fit.sample_rows},
               {"has_overall", fit.has_overall},
               {"tested_domains", fit.tested_domains},
               {"ordered", fit.ordered},
               {"member_share", fit.member_share}};
  const auto add = [&](const char* key, double accuracy) {
    json[key] = fit.tested_domains > 0 ? Json(accuracy) : Json(nullptr);
    return TrialScore(fit, accuracy);
  };
  trials.table = {{"batches", "blend", "adapted"},
                  {"as they come", add("unadapted", fit.unadapted), add("adapted", fit.adapted)}};
  if (fit.task == Task::kClassify) {
    trials.table.push_back({"with skewed classes", add("skewed_unadapted", fit.skewed_unadapted),
                            add("skewed_adapted", fit.skewed_adapted)});
  }
  if (fit.has_overall) {
    trials.notes = {fmt::format(
        "On a new domain the members get {} of the weight, and the overall model the rest. In "
        "these "
        "trials boosted trees stood in for that model; a backtest measures the real one.",
        Percent(fit.member_share))};
  }
  return MakeReport({"fit", FitConclusion(fit),
                     fit.tested_domains > 0 ? std::vector{trials} : std::vector<Section>(), json});
}

Report Describe(const Blend& blend) {
  constexpr std::size_t kMaxNamed = 6;
  std::vector<std::string> words;
  Json weights = Json::array();
  for (const Blend::Share& share : blend.shares()) {
    weights.push_back({{"name", share.name}, {"weight", share.weight}});
    if (words.size() == kMaxNamed) continue;
    words.push_back(fmt::format("{} {:.0f}%",
                                share.name.empty() ? "the overall model" : '"' + share.name + '"',
                                100 * share.weight));
  }
  if (blend.shares().size() > kMaxNamed)
    words.push_back(fmt::format("{} more", blend.shares().size() - kMaxNamed));
  const std::string account = Account(blend.adaptation());
  Json json = AdaptationJson(blend.adaptation());
  json["weights"] = weights;
  return MakeReport({"blend",
                     fmt::format("predicted with {}{}{}", fmt::join(words, ", "),
                                 account.empty() ? "" : "; ", account),
                     {},
                     json});
}

Report Describe(const GroupedPredictions& grouped) {
  Section table{.table = {{"batch", "rows", ""}}};
  Json batches = Json::array();
  std::map<Outcome, std::vector<Adaptation>> outcomes;
  for (const GroupedPredictions::Group& group : grouped.groups) {
    table.table.push_back({group.name, std::to_string(group.rows), Account(group.adaptation)});
    batches.push_back({{"name", group.name},
                       {"rows", group.rows},
                       {"novel", group.novelty.alarm()},
                       {"known_rows", group.known_rows}});
    batches.back().update(AdaptationJson(group.adaptation));
    outcomes[group.adaptation.outcome].push_back(group.adaptation);
  }
  Shorten(table, 50);
  std::string conclusion = "predicted " + Counted(grouped.groups.size(), "batch");
  for (const auto& [outcome, all] : outcomes) {
    if (outcome == Outcome::kOff) continue;
    const Adaptation strongest = std::ranges::max(all, {}, &Adaptation::strength);
    conclusion += fmt::format("; {} {}", all.size(), Account(strongest));
  }
  const double known = Sum(Map(grouped.groups, [](const auto& group) { return group.known_rows; }));
  if (known > 0) conclusion += "; used " + Counted(static_cast<std::size_t>(known), "known label");
  return MakeReport({"batches", conclusion, {table}, {{"batches", batches}}});
}

}  // namespace poolwise
