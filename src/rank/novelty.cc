#include "rank/novelty.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "rank/column_checks.h"
#include "simd/kernel_sums.h"
#include "simd/products.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Returns each target's squared distance to its nearest stored row. The search is in float, and the
// distance is then measured in double, so that a copy of a row is at exactly zero.
std::vector<double> Nearest(MatrixView<const double> stored, const TargetSet& targets,
                            bool skip_own) {
  constexpr std::size_t kRowsInCache = 48;
  const std::size_t count = targets.points.rows();
  const simd::RowPoints rows(stored);
  Matrix<float> distances(kRowsInCache, targets.lanes.padded());
  std::vector<float> min_distances(count, std::numeric_limits<float>::infinity());
  std::vector<std::uint32_t> nearest(count);
  for (std::size_t begin = 0; begin < rows.size(); begin += kRowsInCache) {
    const std::size_t end = std::min(rows.size(), begin + kRowsInCache);
    simd::SquaredDistances(rows.Range(begin, end), targets.lanes, distances);
    for (std::size_t i = begin; i < end; ++i) {
      const std::span<float> own = distances[i - begin];
      if (skip_own) own[i] = std::numeric_limits<float>::infinity();
      for (std::size_t j = 0; j < count; ++j) {
        nearest[j] = own[j] < min_distances[j] ? static_cast<std::uint32_t>(i) : nearest[j];
        min_distances[j] = std::min(min_distances[j], own[j]);
      }
    }
  }
  return Map(Iota(count), [&](std::size_t j) {
    return simd::ExactSquaredDistance(stored[nearest[j]], targets.points[j]);
  });
}

Indices DistinctRows(const Matrix<double>& points) {
  Indices rows = Iota(points.rows());
  std::ranges::sort(rows, [&](std::size_t a, std::size_t b) {
    return std::ranges::lexicographical_compare(points[a], points[b]);
  });
  rows.erase(std::unique(rows.begin(), rows.end(),
                         [&](std::size_t a, std::size_t b) {
                           return std::ranges::equal(points[a], points[b]);
                         }),
             rows.end());
  return rows;
}

// Few rows, stored or in the batch, are thin evidence, and so widen the threshold.
double Slack(std::size_t distinct_rows) {
  // The threshold doubles at this many rows. A larger value gives fewer alarms, true and false.
  constexpr double kRowsThatDouble = 3;
  return 1 + kRowsThatDouble / static_cast<double>(distinct_rows);
}

// Returns the squared distance from the nearest stored row beyond which a row is novel to this
// member. Only distinct rows count, because copies would pull the threshold down to zero.
double Threshold(const Member& member, Sampling sampling) {
  // One distinct row gives no scale, so anything but a copy of it is novel.
  constexpr double kSingleRowThreshold = 1e-9;
  // The threshold is a quantile of the stored rows' nearest distances. Herded rows lie further from
  // each other than new rows do from them, so they take a lower one.
  constexpr double kHerdedQuantile = 0.75;
  constexpr double kRandomQuantile = 0.95;
  if (member.novelty_threshold > 0) return member.novelty_threshold;
  const Matrix<double> distinct = member.points.Take(DistinctRows(member.points));
  if (distinct.rows() == 1) return kSingleRowThreshold;
  std::vector<double> distances = Nearest(distinct, TargetSet(distinct), true);
  const double rank = sampling == Sampling::kHerded ? kHerdedQuantile : kRandomQuantile;
  return member.novelty_threshold = Quantile(distances, rank) * Slack(distinct.rows());
}

// Returns the median squared distance from one of `points` to the nearest row of any of `members`.
double MedianDistance(MatrixView<const double> points, std::span<const MemberPtr> members,
                      const Context& context) {
  const TargetSet targets(points);
  std::vector<double> nearest(points.rows(), std::numeric_limits<double>::infinity());
  for (const MemberPtr& member : members) {
    context.Check();
    std::ranges::transform(nearest, Nearest(member->points, targets, false), nearest.begin(),
                           std::ranges::min);
  }
  return Quantile(nearest, 0.5);
}

// Holds what is usual in one state of a pool, judged by a spread of its members. Each part is made
// on first use.
class Norms {
 public:
  struct Spread {
    std::vector<MemberPtr> members;
    SwapCheck swaps;
  };

  explicit Norms(const Snapshot& snapshot) : snapshot_(snapshot) {}

  const Spread& spread(const Context& context) const {
    if (const std::scoped_lock lock(mutex_); spread_) return *spread_;
    auto members = Map(snapshot_.Spread(),
                       [&](std::size_t i) { return snapshot_.member(i, Context(context, 0)); });
    std::erase_if(members, [](const MemberPtr& member) { return !member->has_rows(); });
    Spread made{members, {snapshot_.space(), snapshot_.schema(), members}};
    const std::scoped_lock lock(mutex_);
    return spread_ ? *spread_ : spread_.emplace(std::move(made));
  }

  // Returns the `MedianDistance` beyond which a batch is foreign. Every member must have rows.
  double ForeignDistance(const Context& context) const {
    // The furthest member's distance doubles for a pool of this many members.
    constexpr double kMembersThatDouble = 4;
    constexpr std::size_t kMaxRowsEach = 64;
    if (foreign_distance_ > 0) return foreign_distance_;
    const std::vector<MemberPtr>& members = spread(context).members;
    double furthest = 0;
    for (const MemberPtr& member : members) {
      std::vector<MemberPtr> others = members;
      std::erase(others, member);
      const Matrix<double> points =
          member->points.Take(Random(0).Sample(member->points.rows(), kMaxRowsEach));
      furthest =
          std::max(furthest, others.empty() ? Threshold(*member, *snapshot_.options().sampling)
                                            : MedianDistance(points, others, context));
    }
    const double margin = 1 + kMembersThatDouble / static_cast<double>(members.size());
    return foreign_distance_ = furthest * margin * margin;
  }

 private:
  const Snapshot& snapshot_;
  mutable std::mutex mutex_;
  mutable std::optional<Spread> spread_;  // The mutex guards it until it is set.
  mutable std::atomic<double> foreign_distance_ = 0;
};

}  // namespace

std::string Novelty::Reason() const {
  constexpr std::size_t kMaxNamed = 3;
  std::vector<std::string> clauses;
  if (foreign)
    clauses.push_back(
        fmt::format("{:.0f}% of the rows are unlike anything in the pool", 100 * novel_share));
  for (const ColumnAlarm& alarm : std::span(columns).first(std::min(columns.size(), kMaxNamed))) {
    clauses.push_back(fmt::format("column {} {} in {:.0f}% of the rows", Quoted(alarm.column),
                                  alarm.problem, 100 * alarm.share));
  }
  if (columns.size() > kMaxNamed)
    clauses.push_back(Counted(columns.size() - kMaxNamed, "more column") + " changed");
  return fmt::to_string(fmt::join(clauses, "; "));
}

Novelty CheckNovelty(const Snapshot& snapshot, const BatchSample& sample,
                     std::span<const std::size_t> likely, const Context& context) {
  const auto& norms = snapshot.Derived<Norms>();
  const Norms::Spread& spread = norms.spread(context);
  std::vector<MemberPtr> members =
      Map(likely, [&](std::size_t i) { return snapshot.member(i, context); });
  for (const MemberPtr& member : spread.members) {
    if (!Contains(members, member)) members.push_back(member);
  }
  std::erase_if(members, [](const MemberPtr& member) { return !member->has_rows(); });

  TableStats stats = snapshot.space().stats();
  const double slack = Slack(DistinctRows(sample.points).size());
  Indices novel = Iota(sample.points.rows());
  for (const MemberPtr& member : members) {
    for (std::size_t k = 0; k < member->stats.size(); ++k) stats[k].Merge(member->stats[k]);
    if (novel.empty()) continue;
    context.Check();
    const Matrix<double> points = sample.points.Take(novel);
    const std::vector<double> distances = Nearest(member->points, TargetSet(points), false);
    const double threshold = Threshold(*member, *snapshot.options().sampling) * slack;
    novel =
        Gather(novel, Where(novel.size(), [&](std::size_t j) { return distances[j] > threshold; }));
  }
  Novelty novelty{.columns = CheckColumns(stats, members, spread.swaps,
                                          LoadCells(sample.cells, snapshot.schema()))};
  if (!snapshot.all_have_rows()) return novelty;
  novelty.novel_share =
      static_cast<double>(novel.size()) / static_cast<double>(sample.points.rows());
  novelty.foreign =
      novelty.novel_share > Novelty::kAlarmShare &&
      MedianDistance(sample.points, members, context) > norms.ForeignDistance(context);
  return novelty;
}

}  // namespace poolwise
