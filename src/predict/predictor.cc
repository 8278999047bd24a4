#include "predict/predictor.h"

#include <algorithm>

#include "model/prediction_sum.h"
#include "predict/stored_fit.h"
#include "table/schema.h"

namespace poolwise {
namespace {

bool SameCells(const Table& a, const Table& b) {
  return a.rows() == b.rows() && SaveCells(a).Serialize() == SaveCells(b).Serialize();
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
  if (plan_.adaptation.strength == 0) return;
  const Runtime quiet{.threads = context.threads(), .cancelled = context.runtime().cancelled};
  uncorrected_ = Combine(plan_.rows, {}, nullptr, Outputs::kProbabilities, Context(quiet));
  correction_.emplace(FitOf(*snapshot_, context), plan_.rows, uncorrected_,
                      plan_.adaptation.strength);
}

Predictions Predictor::Predict(const Table& rows, const ExternalModels& external,
                               const Context& context, Outputs outputs) const {
  const Table table = Conform(snapshot_->schema(), rows);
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
    return models_[k]->Predict(block, external, k == 0 ? tally : ignored,
                               Context(context, share / static_cast<double>(models_.size())));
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
