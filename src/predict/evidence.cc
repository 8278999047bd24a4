#include "predict/evidence.h"

#include "base/fail.h"
#include "predict/member_model.h"
#include "rank/search.h"
#include "table/schema.h"

namespace poolwise {

Indices BatchEvidence::Shortlist(const Indices& candidates, const Context& context) const {
  const Snapshot& snapshot = query_.snapshot();
  if (!snapshot.all_have_rows()) return {};
  const Indices members = poolwise::Shortlist(query_, candidates, context);
  const auto labelled = [&](std::size_t i) {
    return !snapshot.member(i, context)->classes.empty();
  };
  return snapshot.regresses() || std::ranges::any_of(members, labelled) ? members : Indices();
}

std::vector<std::vector<double>> BatchEvidence::ClassMeans(const Indices& members,
                                                           const Context& context) const {
  std::vector<std::vector<double>> means(members.size());
  query_.ForEachCross(members, context, [&](std::size_t k, const Member&, auto cross) {
    means[k].assign(cross.begin(), cross.end());
  });
  return means;
}

std::vector<Scored> BatchEvidence::Rank(const Indices& candidates, const RankOptions& options,
                                        const Context& context) const {
  const MemberAccuracy accuracy = AccuracyOn(query_.snapshot(), query_.batch(), options.external);
  return ScoreMembers(query_, options, candidates, context, accuracy).best_first;
}

Indices WindowEvidence::Shortlist(const Indices& candidates, const Context& context) const {
  // A stream makes plans often, so it mixes fewer members than a batch may.
  constexpr std::size_t kMixedMembers = 8;
  return Map(Rank(candidates, {.top = kMixedMembers}, context),
             [](const Scored& one) { return one.member; });
}

std::vector<std::vector<double>> WindowEvidence::ClassMeans(const Indices& members,
                                                            const Context& context) const {
  return window_.ClassMeans(members, context);
}

// The scores lack the window's own term, which is the same for every member.
std::vector<Scored> WindowEvidence::Rank(const Indices& candidates, const RankOptions& options,
                                         const Context& /*context*/) const {
  auto scores = Map(candidates, [&](std::size_t i) { return Scored{i, window_.scores()[i]}; });
  const std::size_t count = std::min(scores.size(), options.top.value_or(scores.size()));
  std::ranges::partial_sort(scores, scores.begin() + static_cast<std::ptrdiff_t>(count), Better);
  scores.resize(count);
  return scores;
}

MemberAccuracy AccuracyOn(const Snapshot& snapshot, const Batch& batch,
                          const ExternalModels& external) {
  return [&](std::size_t member, const Context& context) {
    // With the largest allowed number of classes, this many rows have 16 MB of probabilities.
    constexpr std::size_t kBlockRows = 4096;
    const MemberModelPtr model = LoadMemberModel(snapshot, member, /*overall=*/false, context);
    const Column labels = batch.labels()->As(ColumnType::kCategory);
    double labelled = 0;
    double right = 0;
    batch.ForEachBlock([&](const Table& whole) {  // A labelled batch is one block.
      const Table table = Conform(snapshot.schema(), whole);
      const std::size_t step = model->needs_whole_batch() ? table.rows() : kBlockRows;
      for (std::size_t begin = 0; begin < table.rows(); begin += step) {
        EncodingTally ignored;
        const Predictions predictions =
            model->Predict(table.Slice(begin, std::min(table.rows(), begin + step)), external,
                           ignored, Context(context, 0));
        for (std::size_t row = 0; row < predictions.rows(); ++row) {
          if (labels.missing(begin + row)) continue;
          ++labelled;
          if (predictions.label(row) == labels.levels()[labels.code(begin + row)]) ++right;
        }
      }
    });
    if (labelled == 0) Fail<DataError>("the batch has no row with a label.");
    return right / labelled;
  };
}

}  // namespace poolwise
