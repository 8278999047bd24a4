#include "predict/predictor.h"

#include <algorithm>

#include "model/prediction_sum.h"
#include "table/schema.h"

namespace poolwise {

Predictor::Predictor(SnapshotPtr snapshot, Plan plan, const Context& context)
    : snapshot_(std::move(snapshot)),
      plan_(std::move(plan)),
      models_(plan_.voters.size()),
      members_(plan_.voters.size()) {
  context.For(models_.size(), [&](std::size_t k) {
    const Voter& voter = plan_.voters[k];
    models_[k] = LoadMemberModel(*snapshot_, voter.member, voter.overall, context);
    // An unbounded kernel's embedding is no measure of nearness.
    if (!voter.class_weights.empty() && snapshot_->space().engine().bounded())
      members_[k] = snapshot_->member(voter.member, context);
  });
}

// At each row, the voters that have class weights share their total weight in proportion to their
// parts of the mixture's density there. A row far from all of them gets the plan's weights.
Matrix<double> Predictor::RowWeights(const Table& rows, const Context& context) const {
  constexpr std::size_t kRowsPerTask = 512;
  // Kernel values in float are still accurate above this.
  constexpr double kMinDensity = 1e-25;
  const std::vector<Voter>& voters = plan_.voters;
  Matrix<double> weights(voters.size(), rows.rows());
  for (std::size_t k = 0; k < voters.size(); ++k) std::ranges::fill(weights[k], voters[k].weight);
  const Indices local = Where(voters.size(), [&](std::size_t k) { return members_[k] != nullptr; });
  if (local.size() < 2) return weights;
  const auto sets = Map(local, [&](std::size_t k) {
    const Member& member = *members_[k];
    std::vector<double> row_weights = member.weights;
    for (std::size_t c = 0, row = 0; c < member.class_count(); ++c) {
      for (; row < member.class_ends[c]; ++row)
        row_weights[row] *= voters[k].class_weights[c] / member.class_shares[c];
    }
    return SourceSet(member.points, row_weights);
  });
  const double total = Sum(Map(local, [&](std::size_t k) { return voters[k].weight; }));
  context.ForBlocks(rows.rows(), kRowsPerTask, [&](std::size_t begin, std::size_t end) {
    const Matrix<double> points = snapshot_->space().Embed(rows.Slice(begin, end), context);
    const TargetSet targets(points, /*separate=*/true);
    const auto means = Map(sets, [&](const SourceSet& set) {
      return snapshot_->space().engine().Means(set, targets, context);
    });
    for (std::size_t row = begin; row < end; ++row) {
      double sum = 0;
      for (const std::vector<double>& own : means) sum += own[row - begin];
      for (std::size_t i = 0; i < local.size() && sum > kMinDensity; ++i)
        weights[local[i]][row] = total * means[i][row - begin] / sum;
    }
  });
  return weights;
}

Predictions Predictor::Predict(const Table& rows, const ExternalModels& external,
                               const Context& context, Outputs outputs) const {
  const Table table = Conform(snapshot_->schema(), rows);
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
    const Matrix<double> weights = RowWeights(block, context);
    sum.StartBlock(begin, end);
    for (std::size_t k = 0; k < models_.size(); ++k) {
      if (models_[k]->needs_whole_batch()) {
        sum.Add(whole[k], begin, weights[k]);
      } else {
        sum.Add(run(k, block), 0, weights[k]);
      }
    }
  }
  tally.Report(context);
  Predictions result = sum.Finish();
  result.filled = tally.Total();
  return result;
}

}  // namespace poolwise
