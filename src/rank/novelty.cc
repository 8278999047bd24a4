#include "rank/novelty.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "simd/kernel_sums.h"
#include "simd/products.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// The float tile finds the nearest row, and double measures it, so that a copy is at exactly zero.
std::vector<double> Nearest(MatrixView<const double> stored, const TargetSet& targets,
                            bool skip_own) {
  constexpr std::size_t kRowsInCache = 48;
  const std::size_t count = targets.points.rows();
  const simd::RowPoints rows(stored);
  Matrix<float> distances(kRowsInCache, targets.lanes.padded());
  std::vector<float> least(count, std::numeric_limits<float>::infinity());
  std::vector<std::uint32_t> nearest(count);
  for (std::size_t begin = 0; begin < rows.size(); begin += kRowsInCache) {
    const std::size_t end = std::min(rows.size(), begin + kRowsInCache);
    simd::SquaredDistances(rows.Range(begin, end), targets.lanes, distances);
    for (std::size_t i = begin; i < end; ++i) {
      const std::span<float> own = distances[i - begin];
      if (skip_own) own[i] = std::numeric_limits<float>::infinity();
      for (std::size_t j = 0; j < count; ++j) {
        nearest[j] = own[j] < least[j] ? static_cast<std::uint32_t>(i) : nearest[j];
        least[j] = std::min(least[j], own[j]);
      }
    }
  }
  return Map(Iota(count), [&](std::size_t j) {
    return simd::ExactSquaredDistance(stored[nearest[j]], targets.points[j]);
  });
}

constexpr const char* kOutside = "is far outside the pool's range";

// How far a number lies beyond the known ones, in lengths of their range.
double Excess(const ColumnStats& known, double value) {
  return std::max(known.min - value, value - known.max) / (known.max - known.min);
}

const char* ProblemWith(const ColumnStats& known, const Column& column, std::size_t row) {
  if (column.missing(row)) return 4 * known.missing < known.rows ? "is missing" : nullptr;
  if (column.type() == ColumnType::kCategory) {
    return known.level_rows.contains(std::string(CanonicalLevel(column.levels()[column.code(row)])))
               ? nullptr
               : "has a category that the pool has not seen";
  }
  if (known.min > known.max) return nullptr;
  const double value = column.number(row);
  if (known.min == known.max) {
    return std::abs(value - known.min) > 1e-6 * std::abs(known.min)
               ? "is off the value that is constant in the pool"
               : nullptr;
  }
  return Excess(known, value) > 0.1 ? kOutside : nullptr;
}

// A change of unit leaves zeros as they are, so in a sparse column it shows in only a few rows.
bool HasWildValues(const ColumnStats& known, const Column& column) {
  if (column.type() != ColumnType::kNumber || !(known.min < known.max)) return false;
  const Indices wild =
      Where(column.size(), [&](std::size_t row) { return Excess(known, column.number(row)) > 10; });
  return wild.size() >= 3 && 25 * wild.size() > column.size();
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
double Slack(std::size_t distinct_rows) { return 1 + 3 / static_cast<double>(distinct_rows); }

// The squared distance from its nearest stored row beyond which a row is new to this member. Copies
// would make most nearest distances zero, and so every other row new.
double Threshold(const Member& member, Sampling sampling) {
  if (member.novelty_threshold > 0) return member.novelty_threshold;
  const Matrix<double> distinct = member.points.Take(DistinctRows(member.points));
  if (distinct.rows() == 1) return 1e-9;
  std::vector<double> distances = Nearest(distinct, TargetSet(distinct), true);
  // Herded rows keep apart, and so lie further from each other than new rows do from them.
  const double rank = sampling == Sampling::kHerded ? 0.75 : 0.95;
  return member.novelty_threshold = Quantile(distances, rank) * Slack(distinct.rows());
}

}  // namespace

std::string Novelty::Reason() const {
  constexpr std::size_t kMaxNamed = 3;
  std::vector<std::string> clauses;
  if (novel_share > 0.5)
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

std::vector<Novelty::ColumnAlarm> CheckColumns(const TableStats& stats, const Table& cells) {
  std::vector<Novelty::ColumnAlarm> alarms;
  for (std::size_t k = 0; k < stats.size(); ++k) {
    const Column& column = cells.columns()[k];
    std::vector<const char*> problems;
    for (std::size_t row = 0; row < cells.rows(); ++row) {
      if (const char* problem = ProblemWith(stats[k], column, row)) problems.push_back(problem);
    }
    if (2 * problems.size() <= cells.rows() && !HasWildValues(stats[k], column)) continue;
    const double share = static_cast<double>(problems.size()) / static_cast<double>(cells.rows());
    std::ranges::sort(problems);
    alarms.push_back({column.name(), problems[problems.size() / 2], share});
  }
  return alarms;
}

Novelty CheckNovelty(const Snapshot& snapshot, const BatchSample& sample,
                     std::span<const std::size_t> likely, const Context& context) {
  TableStats stats = snapshot.space().stats();
  const double slack = Slack(DistinctRows(sample.points).size());
  Indices novel = Iota(sample.points.rows());
  for (const std::size_t i : likely) {
    const MemberPtr member = snapshot.member(i, context);
    for (std::size_t k = 0; k < member->stats.size(); ++k) stats[k].Merge(member->stats[k]);
    if (!member->has_rows() || novel.empty()) continue;
    context.Check();
    const Matrix<double> points = sample.points.Take(novel);
    const std::vector<double> distances = Nearest(member->points, TargetSet(points), false);
    const double threshold = Threshold(*member, *snapshot.options().sampling) * slack;
    novel =
        Gather(novel, Where(novel.size(), [&](std::size_t j) { return distances[j] > threshold; }));
  }
  return {snapshot.all_have_rows()
              ? static_cast<double>(novel.size()) / static_cast<double>(sample.points.rows())
              : 0,
          CheckColumns(stats, LoadCells(sample.cells, snapshot.schema()))};
}

}  // namespace poolwise
