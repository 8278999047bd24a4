#include "pool/blend.h"

#include <algorithm>

#include "base/fail.h"
#include "model/parts.h"
#include "model/prediction_sum.h"
#include "pool/diagnosis.h"
#include "pool/search.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Past this many, weights by rank or softmax are too small to be worth running a model for.
constexpr std::size_t kMostRanked = 32;

Indices Runnable(const Snapshot& snapshot, const BlendOptions& options, const Context& context) {
  Indices runnable = Where(snapshot.size(), [&](std::size_t i) {
    const Entry& entry = snapshot.entry(i);
    return entry.model ||
           (entry.external && options.can_run && options.can_run(entry.name, entry.uri));
  });
  if (runnable.empty()) {
    Fail<DataError>(
        "no member of the pool has a model that can be run here. Add one with --target or --model, "
        "or use `rank`.");
  }
  if (runnable.size() < snapshot.size()) {
    context.Notice(fmt::format("passed over {} with no model that can be run here",
                               Counted(snapshot.size() - runnable.size(), "member")));
  }
  return runnable;
}

}  // namespace

Blend::State::State(SnapshotPtr given_snapshot, std::vector<Voter> given_voters,
                    const Context& context)
    : snapshot(std::move(given_snapshot)),
      voters(std::move(given_voters)),
      models(voters.size()),
      members(voters.size()),
      external_classes(voters.size()) {
  context.For(voters.size(), [&](std::size_t k) {
    const Entry& entry = snapshot->entry(voters[k].member);
    if (const BlobRef blob = voters[k].overall ? entry.overall : entry.model)
      models[k] = snapshot->model(blob, context);
    if (!models[k]) external_classes[k] = OutputClasses(*snapshot, voters[k].member, context);
    // An unbounded kernel's embedding is no measure of nearness.
    if (!voters[k].class_weights.empty() && snapshot->space().engine().bounded())
      members[k] = snapshot->member(voters[k].member, context);
  });
  for (const Voter& voter : voters) {
    const Entry& entry = snapshot->entry(voter.member);
    shares.push_back(voter.overall ? Share{.weight = voter.weight}
                                   : Share{entry.name, entry.uri, voter.weight});
  }
}

// The voters that have class weights divide their total by how much of the mixture each explains
// at the row. Far from all of them, they keep their weights.
Matrix<double> Blend::State::RowWeights(const Table& table, const Context& context) const {
  Matrix<double> weights(voters.size(), table.rows());
  for (std::size_t k = 0; k < voters.size(); ++k) std::ranges::fill(weights[k], voters[k].weight);
  const Indices local = Where(voters.size(), [&](std::size_t k) { return members[k] != nullptr; });
  if (local.size() < 2) return weights;
  const auto sets = Map(local, [&](std::size_t k) {
    const Member& member = *members[k];
    std::vector<double> row_weights = member.weights;
    for (std::size_t c = 0, row = 0; c < member.class_count(); ++c) {
      for (; row < member.class_ends[c]; ++row)
        row_weights[row] *= voters[k].class_weights[c] / member.class_shares[c];
    }
    return SourceSet(member.points, row_weights);
  });
  const double total = Sum(Map(local, [&](std::size_t k) { return voters[k].weight; }));
  context.ForBlocks(table.rows(), 512, [&](std::size_t begin, std::size_t end) {
    const Matrix<double> points = snapshot->space().Embed(table.Slice(begin, end), context);
    const TargetSet targets(points, /*separate=*/true);
    const auto means = Map(sets, [&](const SourceSet& set) {
      return snapshot->space().engine().Means(set, targets, context);
    });
    for (std::size_t row = begin; row < end; ++row) {
      double sum = 0;
      for (const std::vector<double>& own : means) sum += own[row - begin];
      for (std::size_t i = 0; i < local.size() && sum > 1e-25; ++i)
        weights[local[i]][row] = total * means[i][row - begin] / sum;
    }
  });
  return weights;
}

Predictions Blend::State::Predict(const Table& rows, const ExternalModels& external,
                                  const Context& context, Outputs outputs) const {
  const Table table = Conform(snapshot->head().schema, rows);
  // Another tool's model gets the batch as a whole, exactly as the caller passed it.
  std::vector<Predictions> external_votes(voters.size());
  std::vector<std::string> classes = snapshot->classes();
  for (std::size_t k = 0; k < voters.size(); ++k) {
    if (models[k]) continue;
    external_votes[k] =
        RunExternal(snapshot->entry(voters[k].member), external_classes[k], external, table.rows());
    std::ranges::copy(external_votes[k].classes, std::back_inserter(classes));
  }
  for (const std::optional<Model>& model : models) {
    if (model) std::ranges::copy(model->classes(), std::back_inserter(classes));
  }
  PredictionSum sum(std::move(classes), snapshot->head().label_type, table.rows(), outputs);
  EncodingTally tally;
  EncodingTally ignored;  // The other models would count the same cells.
  for (std::size_t begin = 0; begin < table.rows(); begin += sum.block_rows()) {
    const Table block = table.Slice(begin, std::min(table.rows(), begin + sum.block_rows()));
    const Matrix<double> weights = RowWeights(block, context);
    const double share = static_cast<double>(block.rows()) / static_cast<double>(table.rows());
    sum.StartBlock(begin, begin + block.rows());
    for (std::size_t k = 0; k < voters.size(); ++k) {
      const Context step(context, share / static_cast<double>(voters.size()));
      if (models[k]) {
        sum.Add(poolwise::Predict(models[k]->parts(), block, k == 0 ? tally : ignored, step), 0,
                weights[k]);
      } else {
        sum.Add(external_votes[k], begin, weights[k]);
      }
    }
  }
  tally.Report(context);
  Predictions result = sum.Finish();
  result.filled = tally.Total();
  return result;
}

const std::vector<std::string>& Blend::classes() const { return state_->snapshot->classes(); }
const std::vector<Blend::Share>& Blend::shares() const { return state_->shares; }
std::string Blend::Serialize() const {
  return SaveVoters(state_->voters, *state_->snapshot).Serialize();
}
const Novelty& Blend::novelty() const { return state_->novelty; }

Predictions Blend::Predict(const Table& rows, const ExternalModels& external,
                           const Runtime& runtime, Outputs outputs) const {
  return state_->Predict(rows, external, Context(runtime), outputs);
}

Blend ChooseBlend(const SnapshotPtr& snapshot, const Batch& batch, const BlendOptions& options,
                  const Context& context) {
  const Combine combine = options.combine.value_or(*snapshot->options().combine);
  RankOptions ranking{.top = options.top, .score = options.score};
  CheckRankOptions(ranking, snapshot->head(), batch);
  if (combine == Combine::kBlend && options.score != Score::kMmd) {
    Fail<OptionError>(
        "blend fits its own weights; to weigh by a score, combine by best, softmax or rank");
  }
  const Indices runnable = Runnable(*snapshot, options, context);
  EncodingTally ignored;  // the models report the same cells
  const Query query(*snapshot, batch, ignored, context);

  std::vector<Voter> voters;
  if (combine == Combine::kBlend && snapshot->all_have_rows()) {
    const Indices shortlist = Shortlist(query, runnable, Context(context, 0.5));
    const auto labelled = [&](std::size_t i) {
      return !snapshot->member(i, context)->classes.empty();
    };
    if (std::ranges::any_of(shortlist, labelled)) {
      std::vector<std::vector<double>> cross(shortlist.size());
      query.ForEachCross(shortlist, Context(context, 0.5),
                         [&](std::size_t k, const Member&, auto means) {
                           cross[k].assign(means.begin(), means.end());
                         });
      voters = ClassMixer(snapshot).Fit(shortlist, cross, context);
    }
  }
  if (voters.empty()) {
    if (combine != Combine::kUniform)
      ranking.top = combine == Combine::kBest ? 1 : options.top.value_or(kMostRanked);
    voters = VotersByScore(ScoreMembers(query, ranking, runnable, context).best_first, combine);
  }
  KeepHeaviest(voters, options.top.value_or(voters.size()));
  Indices nearest = Map(voters, [](const Voter& one) { return one.member; });
  nearest.resize(std::min(nearest.size(), kMostRanked));
  if (combine == Combine::kBlend) AddOverallVoters(*snapshot, voters);
  const auto state = std::make_shared<Blend::State>(snapshot, std::move(voters), context);
  state->novelty = ProbeNovelty(*snapshot, *query.MakeProbe(), std::move(nearest), context);
  return Blend(state);
}

}  // namespace poolwise
