// These scores look at the members' classes, or at the batch's labels.
#include <map>

#include "base/fail.h"
#include "rank/scoring.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Groups the batch's labelled rows by label. The weights are equal and sum to 1 over all groups.
struct LabelledRows {
  LabelledRows(const Query& query, const Context& context) {
    const Snapshot& snapshot = query.snapshot();
    const Factor labels(*query.batch().labels());
    const std::vector<Indices> rows = labels.RowsByValue();
    const double count = Sum(Map(rows, [](const Indices& own) { return own.size(); }));
    if (count == 0) Fail<DataError>("the batch has no row with a label.");
    query.batch().ForEachBlock([&](const Table& table) {  // A labelled batch is one block.
      const Table cells = Conform(snapshot.schema(), table);
      points = Map(rows, [&](const Indices& own) {
        return snapshot.space().Embed(cells.Take(own), context);
      });
    });
    for (std::size_t c = 0; c < rows.size(); ++c) {
      sets.emplace(labels.values[c], SourceSet(points[c], 1 / count));
      // A large class's self term is estimated from a sample, as a large batch's is.
      const Matrix<double> sample =
          points[c].Take(Random(c).Sample(rows[c].size(), Query::kSampleRows));
      const double share = static_cast<double>(rows[c].size()) / count;
      self += share * share *
              snapshot.space()
                  .engine()
                  .Self(SourceSet(sample), Context(context, 0))
                  .For(rows[c].size())
                  .biased;
    }
  }

  std::vector<Matrix<double>> points;
  std::map<std::string, SourceSet> sets;
  double self = 0;
};

}  // namespace

std::vector<Scored> ScoreClasswise(const Query& query, const Indices& candidates,
                                   const Context& context) {
  const KernelEngine& engine = query.snapshot().space().engine();
  const double batch = query.Self(context).biased;
  std::vector<Scored> scores(candidates.size());
  query.ForEachCross(
      candidates, context, [&](std::size_t k, const Member& member, std::span<const double> cross) {
        const auto column = [&](std::size_t c) {
          return member.ClassMeans(engine.Means(member.ClassSet(c), member.targets, context));
        };
        const double loss = FitMixture({cross, column, cross.size()}).loss;
        scores[k] = {candidates[k], std::max(loss + batch, 0.0) - member.correction,
                     member.correction};
      });
  return scores;
}

// The kernel on (row, label) is the rows' kernel where the labels agree, and zero elsewhere.
std::vector<Scored> ScoreJoint(const Query& query, const Indices& candidates,
                               const Context& context) {
  const KernelEngine& engine = query.snapshot().space().engine();
  const LabelledRows batch(query, context);
  std::vector<Scored> scores(candidates.size());
  context.ForSteps(candidates.size(), [&](std::size_t k, const Context& step) {
    const MemberPtr member = query.snapshot().member(candidates[k], step);
    if (member->classes.empty()) {
      Fail<DataError>(
          "the joint score needs labels in every fingerprint, and {} was added without.",
          Quoted(query.snapshot().info(candidates[k]).name));
    }
    double mmd2 = batch.self;
    for (std::size_t c = 0; c < member->class_count(); ++c) {
      SourceSet own = member->ClassSet(c);
      own.scale *= member->class_shares[c];
      mmd2 += engine.Self(own, Context(step, 0)).biased;
      const auto same = batch.sets.find(member->classes[c]);
      if (same == batch.sets.end()) continue;
      mmd2 -= 2 * own.scale *
              Dot(own.relative, engine.Means(same->second, TargetSet(own.points), step));
    }
    scores[k] = {candidates[k], std::max(mmd2, 0.0) - member->correction, member->correction};
  });
  return scores;
}

}  // namespace poolwise
