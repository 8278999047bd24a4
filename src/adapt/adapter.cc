#include "adapt/adapter.h"

#include <cmath>

#include "adapt/class_shares.h"

namespace poolwise {
namespace {

constexpr std::size_t kPasses = 2;

LogOdds LearnSkew(std::span<const StackExample> examples, std::size_t skipped_fold) {
  std::vector<LogOdds::Example> others;
  for (const StackExample& example : examples) {
    if (example.batch->fold != skipped_fold)
      others.push_back({example.opinions.signs, example.batch->skewed});
  }
  return LogOdds::Fit(others, Opinions::kSigns);
}

// A gain over a few domains is a noisy figure, and the stack's penalty already keeps it near to the
// blend where there is none. So this rejects only corrections that lost by a standard error.
bool Loses(std::span<const TrialBatch> batches, std::span<const Probabilities> guesses,
           std::size_t folds) {
  std::vector<double> losses(folds);
  for (std::size_t b = 0; b < batches.size(); ++b) {
    const TrialBatch& batch = batches[b];
    losses[batch.fold] += batch.weight * (batch.Loss(guesses[b]) - batch.Loss(batch.blended));
  }
  return !(Mean(losses) < StandardError(losses));
}

}  // namespace

std::optional<Adapter> Adapter::Learn(Trials trials, TrialScores& scores, const Context& context) {
  Adapter adapter;
  std::vector<Reference> references(trials.known_rows.size());
  context.For(references.size() + 1, [&](std::size_t fold) {
    if (fold == references.size()) {
      adapter.reference_ = Reference(trials.labelled, trials.movable);
    } else {
      references[fold] = Reference(trials.labelled.Take(trials.known_rows[fold]), trials.movable);
    }
  });
  std::vector<TrialBatch>& batches = trials.batches;
  for (std::size_t fold = 0; fold < references.size(); ++fold) {
    // The classes that a left-out domain is rich in are the ones that the others lack, so their
    // shares would give its labels away. Every fold therefore gets the shares of the whole pool.
    const std::vector<double> factors = trials.ordered
                                            ? std::vector(trials.labelled.classes, 1.0)
                                            : references[fold].Rebalance(adapter.reference_.shares);
    Indices seen = Gather(trials.labelled.labels, trials.known_rows[fold]);
    SortUnique(seen);
    for (TrialBatch& batch : batches) {
      if (batch.fold != fold) continue;
      batch.blended = Reweighted(std::move(batch.blended), factors);
      // Nothing is to be learned from a class that the fold had never met.
      for (std::size_t row = 0; row < batch.labels.size(); ++row) {
        if (!std::ranges::binary_search(seen, batch.labels[row])) batch.row_weights[row] = 0;
      }
    }
  }
  std::vector<Probabilities> guesses =
      Map(batches, [](const TrialBatch& one) { return one.blended; });
  for (std::size_t pass = 0; pass < kPasses; ++pass)
    adapter.AddPass(references, batches, guesses, context);
  if (Loses(batches, guesses, references.size())) return std::nullopt;
  scores = TrialScores::Of(batches, guesses);
  return adapter;
}

void Adapter::AddPass(std::span<const Reference> references, std::span<const TrialBatch> batches,
                      std::vector<Probabilities>& guesses, const Context& context) {
  const std::size_t folds = references.size();
  std::vector<StackExample> examples(batches.size());
  context.For(batches.size(), [&](std::size_t b) {
    const TrialBatch& batch = batches[b];
    const BatchView view(references[batch.fold], batch.points, batch.blended, guesses[b]);
    examples[b] = {&batch, view.Of(batch.points, batch.blended)};
  });
  const auto skews =
      Map(Iota(folds + 1), [&](std::size_t fold) { return LearnSkew(examples, fold); });
  for (StackExample& example : examples)
    example.chance_of_skew = skews[example.batch->fold].Chance(example.opinions.signs);
  const LearnedStack learned = LearnStack(examples, folds, context);
  for (std::size_t b = 0; b < batches.size(); ++b)
    guesses[b] = learned.without_fold[batches[b].fold].Apply(examples[b].opinions,
                                                             examples[b].chance_of_skew);
  passes_.push_back({skews.back(), learned.stack});
}

Adapter::Adapter(const Record& record, std::size_t classes, std::size_t width)
    : reference_(record.GetOne<Record>("reference"), classes, width),
      passes_(Map(record.Get<Record>("passes", kPasses), [](const Record& pass) {
        return Pass{{pass.Get<double>("skew", Opinions::kSigns + 1)},
                    {pass.Get<double>("stack", OpinionStack::kWeights)}};
      })) {}

Record Adapter::Save() const {
  const auto save = [](const Pass& pass) {
    return Record().Put("skew", pass.skew.weights).Put("stack", pass.stack.weights);
  };
  Record record;
  record.PutOne("reference", reference_.Save()).Put("passes", Map(passes_, save));
  return record;
}

Correction::Correction(const Adapter& adapter, const Points& batch, const Probabilities& blended,
                       double strength)
    : strength_(strength) {
  Probabilities guess = blended;
  for (const Adapter::Pass& pass : adapter.passes_) {
    const Opinions opinions =
        view_.emplace(adapter.reference_, batch, blended, guess).Of(batch, blended);
    chance_of_skew_ = pass.skew.Chance(opinions.signs);
    stack_ = pass.stack;
    guess = stack_.Apply(opinions, chance_of_skew_);
  }
}

}  // namespace poolwise
