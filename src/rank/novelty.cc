#include "rank/novelty.h"

#include <algorithm>
#include <limits>
#include <map>

#include "base/fail.h"
#include "simd/kernel_sums.h"
#include "simd/products.h"
#include "table/schema.h"

namespace poolwise {
namespace {

constexpr const char* kIsMissing = "is missing";
constexpr const char* kUnseen = "has a category that the pool has not seen";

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

// A missing cell is a problem only if under one in this many of the pool's cells are missing.
constexpr std::size_t kRowsPerMissingCell = 4;
// A value within this relative error of a constant column's value differs only by rounding.
constexpr double kConstantTolerance = 1e-6;
// Stored rows are only a sample, so a value may lie this share of their range beyond them.
constexpr double kMaxExcess = 0.1;
constexpr const char* kOutside = "is far outside the pool's range";

// Returns how far `value` lies beyond the known range, in multiples of that range's length.
double Excess(const ColumnStats& known, double value) {
  return std::max(known.min - value, value - known.max) / (known.max - known.min);
}

const char* ProblemWith(const ColumnStats& known, const Column& column, std::size_t row) {
  if (column.missing(row))
    return kRowsPerMissingCell * known.missing < known.rows ? kIsMissing : nullptr;
  if (column.type() == ColumnType::kCategory) {
    return known.level_rows.contains(std::string(CanonicalLevel(column.levels()[column.code(row)])))
               ? nullptr
               : kUnseen;
  }
  // Every batch has new dates, ids and texts.
  if (column.type() == ColumnType::kDate || known.min > known.max) return nullptr;
  const double value = column.number(row);
  if (known.min == known.max) {
    return std::abs(value - known.min) > kConstantTolerance * std::abs(known.min)
               ? "is off the value that is constant in the pool"
               : nullptr;
  }
  return Excess(known, value) > kMaxExcess ? kOutside : nullptr;
}

// The share of the stored rows whose level occurs only once is the share of new rows that are
// expected to bring a new one (Good 1953).
bool ExpectsNewLevels(const ColumnStats& known) {
  constexpr std::size_t kRowsPerNewLevel = 4;
  const auto once = static_cast<std::size_t>(
      std::ranges::count_if(known.level_rows, [](const auto& level) { return level.second == 1; }));
  return kRowsPerNewLevel * once > known.rows;
}

// A change of unit leaves zeros as they are, so in a sparse column it shows in only a few rows.
bool HasWildValues(const ColumnStats& known, const Column& column) {
  // A value is wild if it lies more than this many ranges beyond the known ones.
  constexpr double kWildExcess = 10;
  // A stray outlier must not set off the alarm, so it takes several, in over 4% of the rows.
  constexpr std::size_t kMinWildValues = 3;
  constexpr std::size_t kRowsPerWildValue = 25;
  if (column.type() != ColumnType::kNumber || !(known.min < known.max)) return false;
  const Indices wild = Where(column.size(), [&](std::size_t row) {
    return Excess(known, column.number(row)) > kWildExcess;
  });
  return wild.size() >= kMinWildValues && kRowsPerWildValue * wild.size() > column.size();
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

}  // namespace

std::string Novelty::Reason() const {
  constexpr std::size_t kMaxNamed = 3;
  std::vector<std::string> clauses;
  if (novel_share > kAlarmShare)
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
    std::map<std::string_view, double> problems;
    double rows = 0;
    const bool open = ExpectsNewLevels(stats[k]);
    for (std::size_t row = 0; row < cells.rows(); ++row) {
      const char* problem = ProblemWith(stats[k], column, row);
      if (problem == nullptr || (problem == kUnseen && open)) continue;
      ++problems[problem];
      ++rows;
    }
    const auto all = static_cast<double>(cells.rows());
    if (2 * rows <= all) {
      if (!HasWildValues(stats[k], column)) continue;
      problems.erase(kIsMissing);  // The wild values are the cause, even if more cells are missing.
    }
    const auto& [problem, count] =
        *std::ranges::max_element(problems, {}, [](const auto& one) { return one.second; });
    alarms.push_back({column.name(), std::string(problem), count / all});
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
