#include "predict/predictor.h"

#include <algorithm>

#include "base/fail.h"
#include "model/parts.h"
#include "model/prediction_sum.h"
#include "predict/stored_fit.h"
#include "table/schema.h"

namespace poolwise {
namespace {

bool SameCells(const Table& a, const Table& b) {
  return a.rows() == b.rows() && SaveCells(a).Serialize() == SaveCells(b).Serialize();
}

// Unless the pool was told, this is the rarer of two classes over a spread of all the members, so
// that it is the same for every batch.
std::string PositiveOf(const Snapshot& snapshot, const Context& context) {
  const std::vector<std::string>& classes = snapshot.classes();
  const std::string& given = snapshot.settings().positive;
  if (!given.empty()) return SpelledAs(given, classes);
  if (classes.size() != 2) return "";
  double lead = 0;  // The first class has this many more rows than the second.
  for (const std::size_t i : snapshot.Spread()) {
    const MemberPtr member = snapshot.member(i, context);
    for (std::size_t c = 0; c < member->classes.size(); ++c) {
      lead += (member->classes[c] == classes[0] ? 1 : -1) * member->class_shares[c] *
              static_cast<double>(member->training_rows);
    }
  }
  return lead == 0 && !snapshot.all_have_rows() ? "" : classes[lead >= 0 ? 1 : 0];
}

}  // namespace

Predictor::Predictor(SnapshotPtr snapshot, Plan plan, const Context& context)
    : snapshot_(std::move(snapshot)),
      plan_(std::move(plan)),
      row_weights_(*snapshot_, plan_.voters, context) {
  models_.resize(plan_.voters.size());
  const auto load = [&](std::size_t k) {
    models_[k] =
        LoadMemberModel(*snapshot_, plan_.voters[k].member, plan_.voters[k].overall, context);
  };
  // An overall model may have to wait for the fit, which a task in a parallel loop must not do.
  context.For(models_.size(), [&](std::size_t k) {
    if (!plan_.voters[k].overall) load(k);
  });
  std::ranges::for_each(Where(models_.size(), [&](std::size_t k) { return !models_[k]; }), load);
  // The class shares come from the overall model or, without one, from the heaviest member.
  const std::size_t overall =
      ArgMax(Map(plan_.voters, [](const Voter& one) { return one.overall ? 1 : 0; }));
  rule_ = models_[overall]
              ->rule()
              .AimedAt(snapshot_->settings().metric, PositiveOf(*snapshot_, context))
              .With(plan_.decision, snapshot_->classes());
  const Runtime quiet = context.Silent();
  if (snapshot_->regresses()) {
    const FitPtr fit = TestedFit(context);
    RequireStored(!fit || fit->lessons->values, "fit");
    if (plan_.adaptation.strength > 0)
      uncorrected_ = Combine(plan_.rows, {}, nullptr, Outputs::kLabels, Context(quiet));
    value_rule_.emplace(plan_, models_, fit ? &*fit->lessons->values : nullptr,
                        uncorrected_.values);
    return;
  }
  if (plan_.decision.coverage) set_floor_ = SetFloor(*plan_.decision.coverage, context);
  if (plan_.adaptation.strength == 0) return;
  uncorrected_ = Combine(plan_.rows, {}, nullptr, Outputs::kProbabilities, Context(quiet));
  correction_.emplace(FitOf(*snapshot_, context), plan_.rows, uncorrected_,
                      plan_.adaptation.strength);
  if (!rule_.picks_likeliest())
    rule_.FollowBatch(Predict(plan_.rows, {}, Context(quiet)), plan_.adaptation.strength);
}

FitPtr Predictor::TestedFit(const Context& context) const {
  const bool like_trials = plan_.LikeTrials(*snapshot_) || plan_.adaptation.strength > 0;
  if (FitPtr fit = like_trials ? FitOf(*snapshot_, context) : nullptr; fit && fit->lessons)
    return fit;
  if (plan_.decision.coverage) {
    context.Notice(
        fmt::format("the {} are calibrated on known domains, and may cover less on a new one; to "
                    "allow for that takes the default blend of at least {} domains with samples",
                    snapshot_->regresses() ? "intervals" : "sets", FitSummary::kMinDomains));
  }
  return nullptr;
}

// A new domain takes the floor of the left-out domains, and a known one that of the models' own
// held-out rows.
double Predictor::SetFloor(double coverage, const Context& context) const {
  double if_known = 0;
  for (std::size_t k = 0; k < models_.size(); ++k)
    if_known += plan_.voters[k].weight * models_[k]->sets().Floor(coverage);
  const FitPtr fit = TestedFit(context);
  if (!fit) {
    RequireRowsFor(coverage, models_.front()->sets());
    return if_known;
  }
  const TrialScores& trials = fit->lessons->scores;
  RequireRowsFor(coverage, trials.unadapted_outlook.sets());
  const double if_new =
      std::lerp(trials.unadapted_outlook.sets().Floor(coverage),
                trials.adapted_outlook.sets().Floor(coverage), plan_.adaptation.strength);
  return if_known > 0 ? std::lerp(if_new, if_known, plan_.chance_of_known) : if_new;
}

Predictions Predictor::Predict(const Table& rows, const ExternalModels& external,
                               const Context& context, Outputs outputs) const {
  const Table table = Conform(snapshot_->schema(), rows);
  const Outputs wanted = plan_.decision.coverage ? Outputs::kProbabilities : outputs;
  outputs = rule_.picks_likeliest() ? wanted : Outputs::kProbabilities;
  Predictions result;
  if (correction_ && SameCells(table, plan_.rows)) {
    result = uncorrected_;
    correction_->Apply(table, {result.probabilities.data(), table.rows(), result.classes.size()},
                       context);
    ChooseLabels(result);
    if (outputs == Outputs::kLabels) result.probabilities.clear();
  } else {
    result = Combine(table, external, correction_ ? &*correction_ : nullptr, outputs, context);
  }
  if (!rule_.picks_likeliest()) rule_.Apply(result, wanted);
  if (value_rule_) value_rule_->Apply(result);
  if (set_floor_) result.set_floors.assign(result.rows(), *set_floor_);
  for (const std::string& notice : result.filled.Notices()) context.Notice(notice);
  return result;
}

Predictions Predictor::Combine(const Table& table, const ExternalModels& external,
                               const BatchCorrection* correction, Outputs outputs,
                               const Context& context) const {
  EncodingTally tally;
  EncodingTally ignored;  // Every model after the first would count the same cells.
  const auto run = [&](std::size_t k, const Table& block) {
    const double share = static_cast<double>(block.rows()) / static_cast<double>(table.rows());
    Predictions own =
        models_[k]->Predict(block, external, k == 0 ? tally : ignored,
                            Context(context, share / static_cast<double>(models_.size())));
    RequireStored(own.regresses() == snapshot_->regresses(), "model");
    if (own.regresses() && outputs == Outputs::kProbabilities)
      own.spreads = models_[k]->Spreads(block, own.values, context);
    return own;
  };

  std::vector<Predictions> whole(models_.size());
  std::vector<std::string> classes = snapshot_->classes();
  for (std::size_t k = 0; k < models_.size(); ++k) {
    if (models_[k]->needs_whole_batch()) whole[k] = run(k, table);
    for (const auto* own : {&models_[k]->classes(), &std::as_const(whole[k].classes)}) {
      if (*own != snapshot_->classes()) std::ranges::copy(*own, std::back_inserter(classes));
    }
  }
  PredictionSum sum(std::move(classes), snapshot_->label_type(), table.rows(), outputs);
  for (std::size_t begin = 0; begin < table.rows(); begin += sum.block_rows()) {
    const std::size_t end = std::min(table.rows(), begin + sum.block_rows());
    const Table block = end - begin == table.rows() ? table : table.Slice(begin, end);
    const Matrix<double> weights = row_weights_.For(block, context);
    sum.StartBlock(begin, end);
    for (std::size_t k = 0; k < models_.size(); ++k) {
      if (models_[k]->needs_whole_batch()) {
        sum.Add(whole[k], begin, weights[k]);
      } else {
        sum.Add(run(k, block), 0, weights[k]);
      }
    }
    if (correction != nullptr) correction->Apply(block, sum.FinishBlock(), context);
  }
  Predictions result = sum.Finish();
  result.filled = tally.Total();
  return result;
}

}  // namespace poolwise
