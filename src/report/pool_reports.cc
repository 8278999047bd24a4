// Reports on a pool, a ranking and an MMD.
#include "base/fail.h"
#include "base/sequence.h"
#include "poolwise/names.h"
#include "report/columns.h"
#include "report/findings.h"

namespace poolwise {
namespace {

constexpr std::size_t kMaxBars = 25;

std::string Figures(double value) { return fmt::format("{:.6f}", value); }

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json(nullptr);
}

std::string ModelCell(const MemberInfo& member) {
  if (member.kind != ModelKind::kNative)
    return member.uri.empty() ? std::string(NameOf(member.kind)) : member.uri;
  if (!member.has_model) return "none";
  return member.learned ? "learned" : "stored";
}

std::string RankingVerdict(const Ranking& ranking, const Diagnosis& diagnosis) {
  const std::string best = Quoted(ranking.models.front().name);
  if (diagnosis.novelty.alarm() && ranking.score != Score::kAccuracy)  // which is measured
    return fmt::format("No model may fit this batch: {}. The nearest is {}.",
                       diagnosis.novelty.Reason(), best);
  const Indices tied =
      Where(ranking.models.size(), [&](std::size_t i) { return diagnosis.gaps[i].tied; });
  const std::string rows = Counted(ranking.batch_rows, "row");
  if (tied.empty())
    return fmt::format("Model {} fits the batch of {} best, out of {}.", best, rows,
                       ranking.pool_size);
  return fmt::format("Models {} are tied for the best fit to the batch of {}.",
                     QuotedList(Map(tied, [&](std::size_t i) { return ranking.models[i].name; })),
                     rows);
}

Section RankingSection(const Ranking& ranking, const Diagnosis& diagnosis) {
  const bool accuracy = ranking.score == Score::kAccuracy;
  Section section{
      .table = {{"rank", "model", accuracy ? "accuracy" : "MMD²", "gap", "standard error", ""}}};
  const auto spell = accuracy ? Percent : Figures;
  std::vector<Bar> bars;
  for (std::size_t i = 0; i < ranking.models.size(); ++i) {
    const RankedModel& model = ranking.models[i];
    const Diagnosis::Gap& gap = diagnosis.gaps[i];
    const std::string score = spell(model.accuracy.value_or(model.mmd2));
    section.table.push_back({std::to_string(i + 1), model.name, score, i == 0 ? "" : spell(gap.gap),
                             i == 0 ? "" : spell(gap.standard_error),
                             std::string(gap.tied ? "tied " : "") + model.uri});
    if (i < kMaxBars)
      bars.push_back({model.name, model.accuracy.value_or(model.mmd2), 2 * gap.standard_error,
                      score, i == 0 || gap.tied});
  }
  section.figure = BarChart(bars);
  section.notes = {fmt::format(
      "{} of the rows are novel. Models within two standard errors of the best are tied.",
      Percent(diagnosis.novelty.novel_share))};
  return section;
}

}  // namespace

Report Describe(const MmdResult& result) {
  std::string conclusion = fmt::format("MMD² is {:.9g} between {} and {} rows", result.mmd2,
                                       result.rows_a, result.rows_b);
  Json json = {{"mmd2", result.mmd2},
               {"gamma", OrNull(result.gamma)},
               {"rows_a", result.rows_a},
               {"rows_b", result.rows_b}};
  if (result.p_value) {
    conclusion += fmt::format("; p = {:.4g} from {}", *result.p_value,
                              Counted(result.permutations, "permutation"));
    if (result.block > 1) conclusion += fmt::format(" in blocks of {}", result.block);
    json.update({{"p_value", *result.p_value},
                 {"permutations", result.permutations},
                 {"block", result.block}});
  }
  return MakeReport({"MMD", conclusion + ".", {}, json});
}

Report Describe(const PoolInfo& pool) {
  Section members{.table = {{"name", "training rows", "fingerprint rows", "model rows",
                             "sample rows", "model"}}};
  Json models = Json::array();
  for (const MemberInfo& one : pool.models) {
    members.table.push_back({one.name, std::to_string(one.rows),
                             std::to_string(one.fingerprint_rows), std::to_string(one.model_rows),
                             std::to_string(one.sample_rows), ModelCell(one)});
    models.push_back({{"name", one.name},
                      {"uri", one.uri},
                      {"rows", one.rows},
                      {"fingerprint_rows", one.fingerprint_rows},
                      {"model_rows", one.model_rows},
                      {"sample_rows", one.sample_rows},
                      {"has_model", one.has_model},
                      {"external", one.kind == ModelKind::kExternal},
                      {"has_overall", one.has_overall},
                      {"learned", one.learned}});
  }
  if (const std::size_t stored = pool.StoredRows(); stored > 0)
    members.notes.push_back(
        fmt::format("The members hold up to {}; share the pool as you would them.",
                    Counted(stored, "training row")));
  if (const auto covered = std::ranges::count_if(pool.models, &MemberInfo::has_overall);
      covered > 0) {
    members.notes.push_back(
        fmt::format("An overall model of {} joins their blends. It may hold more of their rows.",
                    Counted(covered, "member")));
  }
  std::vector<std::string> settings;
  if (pool.settings.no_rows.value_or(false)) settings.emplace_back("to store no rows");
  if (pool.settings.keep_rows)
    settings.push_back(
        fmt::format("to keep samples of at most {}", Counted(*pool.settings.keep_rows, "row")));
  if (!pool.settings.overall.value_or(true)) settings.emplace_back("to train no overall model");
  if (!pool.settings.order.empty())
    settings.push_back("the order " + QuotedList(pool.settings.order));
  if (pool.settings.metric)
    settings.push_back(fmt::format("the metric {}", NameOf(*pool.settings.metric)));
  if (!pool.settings.positive.empty())
    settings.push_back("the positive class " + Quoted(pool.settings.positive));
  if (!settings.empty())
    members.notes.push_back(fmt::format("The pool remembers {}.", fmt::join(settings, "; ")));
  const Kernel& kernel = *pool.options.kernel;
  const char* scale = *pool.options.standardize ? "standard" : "none";
  return MakeReport(
      {"pool",
       fmt::format("A pool of {} on {} and {}: {} kernel, scale {}{}.",
                   Counted(pool.models.size(), "member"),
                   Counted(pool.schema.fields.size(), "column"),
                   pool.task() == Task::kRegress ? "a numeric target"
                                                 : Counted(pool.classes.size(), "class"),
                   NameOf(kernel.type), scale, pool.pinned ? ", pinned" : ""),
       {members, ColumnsSection(pool.schema)},
       {{"models", models},
        {"columns", ColumnsJson(pool.schema)},
        {"task", pool.task() ? Json(NameOf(*pool.task())) : Json()},
        {"classes", pool.classes},
        {"kernel", NameOf(kernel.type)},
        {"gamma", OrNull(kernel.gamma)},
        {"scale", scale},
        {"fingerprint", NameOf(*pool.options.sampling)},
        {"combine", NameOf(*pool.options.combine)},
        {"pinned", pool.pinned},
        {"stored_rows", pool.StoredRows()},
        {"keep_rows", OrNull(pool.settings.keep_rows)},
        {"no_rows", pool.settings.no_rows.value_or(false)},
        {"overall", pool.settings.overall.value_or(true)},
        {"order", pool.settings.order}}});
}

Report Describe(const Ranking& ranking, const Diagnosis& diagnosis, bool explain) {
  Section differences = DifferencesSection(diagnosis.differences, ranking.models.front().name);
  if (!explain) differences.shown = Section::Shown::kOnPage;
  const auto model = [&](std::size_t i) {
    const RankedModel& one = ranking.models[i];
    const Diagnosis::Gap& gap = diagnosis.gaps[i];
    Json json = {{"name", one.name},
                 {"mmd2", one.mmd2},
                 {"correction", one.correction},
                 {"gap", gap.gap},
                 {"standard_error", gap.standard_error},
                 {"tied", gap.tied}};
    if (one.accuracy) json["accuracy"] = *one.accuracy;
    if (!one.uri.empty()) json["uri"] = one.uri;
    return json;
  };
  Json json = {{"ranking", Map(Iota(ranking.models.size()), model)}};
  json.update(FindingsJson(diagnosis.novelty, diagnosis.differences));
  json.update({{"score", NameOf(ranking.score)},
               {"batch_rows", ranking.batch_rows},
               {"pool_size", ranking.pool_size},
               {"scored", ranking.scored},
               {"estimated", ranking.estimated}});
  return MakeReport(
      {"ranking",
       RankingVerdict(ranking, diagnosis),
       {RankingSection(ranking, diagnosis), AlarmsSection(diagnosis.novelty), differences},
       json});
}

}  // namespace poolwise
