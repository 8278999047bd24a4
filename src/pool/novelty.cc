#include "pool/novelty.h"

#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/knob.h"
#include "simd/kernel_sums.h"
#include "simd/products.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// The float tile finds the nearest row, and double measures it, so that a copy is at exactly zero.
std::vector<double> Nearest(MatrixView<const double> stored, const TargetSet& targets, bool skip_own) {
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
  return Map(Iota(count), [&](std::size_t j) { return simd::ExactSquaredDistance(stored[nearest[j]], targets.points[j]); });
}

const char* Problem(const ColumnSurvey& known, const Column& column, std::size_t row) {
  if (column.missing(row)) return 4 * known.missing < known.rows ? "is missing" : nullptr;
  if (column.type() == ColumnType::kCategory) {
    return known.level_rows.contains(std::string(CanonicalLevel(column.levels()[column.code(row)]))) ? nullptr : "has a category that the pool has not seen";
  }
  if (known.least > known.most) return nullptr;
  const double value = column.number(row);
  if (known.least == known.most) {
    return std::abs(value - known.least) > 1e-6 * std::abs(known.least) ? "is off the value that is constant in the pool" : nullptr;
  }
  const double margin = Knob("NM", 1) * (known.most - known.least);
  return value < known.least - margin || value > known.most + margin ? "is far outside the pool's range" : nullptr;
}

}  // namespace

std::string Novelty::Reason() const {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> clauses;
  if (novel_share > 0.5) clauses.push_back(fmt::format("{:.0f}% of the rows are unlike anything in the pool", 100 * novel_share));
  for (const ColumnAlarm& alarm : std::span(columns).first(std::min(columns.size(), kMostNamed))) {
    clauses.push_back(fmt::format("column {} {} in {:.0f}% of the rows", Quoted(alarm.column), alarm.problem, 100 * alarm.share));
  }
  if (columns.size() > kMostNamed) clauses.push_back(Counted(columns.size() - kMostNamed, "more column") + " changed");
  return fmt::to_string(fmt::join(clauses, "; "));
}

std::vector<double> NearestDistances(MatrixView<const double> stored, const TargetSet& targets) {
  return Nearest(stored, targets, false);
}

// Copies would make most nearest distances zero, and every other row new.
double NoveltyThreshold(const Member& member) {
  if (member.novelty_threshold > 0) return member.novelty_threshold;
  const Matrix<double>& points = member.points;
  Indices rows = Iota(points.rows());
  std::ranges::sort(rows, [&](std::size_t a, std::size_t b) { return std::ranges::lexicographical_compare(points[a], points[b]); });
  rows.erase(std::unique(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) { return std::ranges::equal(points[a], points[b]); }), rows.end());
  if (rows.size() == 1) return 1e-9;
  const Matrix<double> distinct = points.Take(rows);
  std::vector<double> distances = Nearest(distinct, TargetSet(distinct), true);
  // Few rows give a rough percentile, so they get more slack.
  const double slack = Knob("NS", 1.2) + Knob("NT", 10) / static_cast<double>(rows.size());
  return member.novelty_threshold = Quantile(distances, 0.95) * slack;
}

std::vector<Novelty::ColumnAlarm> CheckColumns(const Survey& survey, const Table& cells) {
  std::vector<Novelty::ColumnAlarm> alarms;
  for (std::size_t k = 0; k < survey.size(); ++k) {
    const Column& column = cells.columns()[k];
    std::vector<const char*> problems;
    for (std::size_t row = 0; row < cells.rows(); ++row) {
      if (const char* problem = Problem(survey[k], column, row)) problems.push_back(problem);
    }
    if (2 * problems.size() <= cells.rows()) continue;
    const double share = static_cast<double>(problems.size()) / static_cast<double>(cells.rows());
    std::ranges::sort(problems);
    alarms.push_back({column.name(), problems[problems.size() / 2], share});
  }
  return alarms;
}

Novelty CheckNovelty(const Snapshot& snapshot, const Probe& probe, std::span<const std::size_t> likely, const Context& context) {
  Survey survey = snapshot.space().survey();
  Indices novel = Iota(probe.points.rows());
  for (const std::size_t i : likely) {
    const MemberPtr member = snapshot.member(i, context);
    for (std::size_t k = 0; k < member->survey.size(); ++k) survey[k].Merge(member->survey[k]);
    if (!member->has_rows() || novel.empty()) continue;
    context.Check();
    const Matrix<double> points = probe.points.Take(novel);
    const std::vector<double> distances = NearestDistances(member->points, TargetSet(points));
    const double threshold = NoveltyThreshold(*member);
    novel = Gather(novel, Where(novel.size(), [&](std::size_t j) { return distances[j] > threshold; }));
  }
  return {snapshot.all_have_rows() ? static_cast<double>(novel.size()) / static_cast<double>(probe.points.rows()) : 0,
          CheckColumns(survey, LoadCells(probe.cells, snapshot.head().schema))};
}

}  // namespace poolwise
