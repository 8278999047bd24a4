#include "rank/column_checks.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/fail.h"

namespace poolwise {
namespace {

using Alarm = Novelty::ColumnAlarm;

// Holds one column of the batch, beside what the pool knows of it.
struct ColumnCase {
  // Returns a field of the profiles of the members that satisfy `keep`, in rising order.
  template <typename Field, typename Keep>
  std::vector<double> Sorted(Field field, Keep keep) const {
    std::vector<double> values;
    for (const ColumnProfile* member : members) {
      if (keep(*member)) values.push_back(std::invoke(field, *member));
    }
    std::ranges::sort(values);
    return values;
  }
  std::vector<double> LogDeviations() const {
    return Sorted(&ColumnProfile::log_deviation,
                  [](const ColumnProfile& one) { return std::isfinite(one.log_deviation); });
  }
  template <typename Predicate>
  double ShareOfRows(Predicate predicate) const {
    const auto has = [&](std::size_t row) { return !cells.missing(row) && predicate(row); };
    return static_cast<double>(Where(cells.size(), has).size()) / static_cast<double>(cells.size());
  }
  std::optional<Alarm> AlarmIf(bool broken, std::string problem, double share) const {
    return broken ? std::optional(Alarm{cells.name(), std::move(problem), share}) : std::nullopt;
  }

  const Column& cells;
  ColumnProfile profile;
  const ColumnStats& known;
  std::vector<const ColumnProfile*> members;
};

// Consecutive rows, or rows of one class, are alike, and so are weaker evidence than their number
// says. This is the share that they count for: the median ratio of their variance to the members'.
double Breadth(std::span<const ColumnCase> columns) {
  constexpr double kLogRatioOfConstant = -3;
  std::vector<double> log_ratios;
  for (const ColumnCase& column : columns) {
    const std::vector<double> usual = column.LogDeviations();
    if (2 * usual.size() <= column.members.size() || column.profile.present == 0) continue;
    const double ratio = column.profile.log_deviation - usual[usual.size() / 2];
    log_ratios.push_back(std::isfinite(ratio) ? ratio : kLogRatioOfConstant);
  }
  // One broken column must not excuse itself, so the higher of two middle values counts.
  return log_ratios.size() < 2 ? 1 : std::exp(2 * std::min(Quantile(log_ratios, 0.5), 0.0));
}

// Returns whether over half of the rows have some trait, and far more than chance would give if the
// `usual` share had it. It takes the Chernoff bound, with two rows counting as one.
bool MostlyAndNotByChance(double share, double usual, std::size_t rows) {
  constexpr double kLeastUsual = 0.02;
  constexpr double kChance = 1e-4;
  usual = std::max(usual, kLeastUsual);
  const double rest = share < 1 ? (1 - share) * std::log((1 - share) / (1 - usual)) : 0;
  const double divergence = share * std::log(share / usual) + rest;
  return share > std::max(usual, 0.5) &&
         static_cast<double>(rows) / 2 * divergence > -std::log(kChance);
}

std::optional<Alarm> Emptied(const ColumnCase& column) {
  constexpr double kMargin = 0.25;
  const double missing = column.profile.missing_share();
  double usual = static_cast<double>(column.known.missing) /
                 static_cast<double>(std::max<std::size_t>(column.known.rows, 1));
  for (const ColumnProfile* member : column.members)
    usual = std::max(usual, member->missing_share());
  return column.AlarmIf(
      missing > usual + kMargin && MostlyAndNotByChance(missing, usual, column.profile.rows),
      "is missing", missing);
}

// Returns the value of a share that four members in five do not exceed.
double UsualShare(const ColumnCase& column, float ColumnProfile::* share) {
  std::vector<double> shares =
      column.Sorted(share, [](const ColumnProfile& one) { return one.present > 0; });
  return shares.empty() ? 1 : Quantile(shares, 0.8);
}

std::optional<Alarm> UnseenCategories(const ColumnCase& column) {
  // The share of the stored rows whose level occurs only once is the share of new rows that are
  // expected to bring a new one (Good 1953).
  constexpr std::size_t kRowsPerNewLevel = 4;
  if (column.cells.type() != ColumnType::kCategory) return std::nullopt;
  const ColumnStats& known = column.known;
  const auto once = static_cast<std::size_t>(
      std::ranges::count_if(known.level_rows, [](const auto& level) { return level.second == 1; }));
  // If each member has a level of its own, so will a new domain.
  const bool names_domain = known.level_rows.size() > 1 && !column.members.empty() &&
                            UsualShare(column, &ColumnProfile::top_share) == 1;
  if (kRowsPerNewLevel * once > known.rows || names_domain) return std::nullopt;
  const double share = column.ShareOfRows([&](std::size_t row) {
    const std::string& level = column.cells.levels()[column.cells.code(row)];
    return !known.level_rows.contains(std::string(CanonicalLevel(level)));
  });
  const double usual =
      static_cast<double>(once) / static_cast<double>(std::max<std::size_t>(known.rows, 1));
  return column.AlarmIf(MostlyAndNotByChance(share, usual, column.profile.rows),
                        "has a category that the pool has not seen", share);
}

std::optional<Alarm> OffConstant(const ColumnCase& column) {
  constexpr double kRounding = 1e-6;
  const double constant = column.known.min;
  if (column.cells.type() == ColumnType::kDate || constant != column.known.max) return std::nullopt;
  const double share = column.ShareOfRows([&](std::size_t row) {
    const double value = column.cells.number(row);
    // A flag that no member had set is no sign of damage.
    const bool flag = (constant == 0 && value == 1) || (constant == 1 && value == 0);
    return !flag && std::abs(value - constant) > kRounding * std::abs(constant);
  });
  return column.AlarmIf(share > 0.5, "is off the value that is constant in the pool", share);
}

std::optional<Alarm> OutOfRange(const ColumnCase& column, double breadth) {
  // These count lengths of the known range. Most rows must lie beyond the first. A change of unit
  // leaves zeros as they are, so it is also enough that a few lie beyond the second.
  const double far = 1.5 + 4 / static_cast<double>(std::max<std::size_t>(column.members.size(), 1));
  const double wild = 30 / std::sqrt(breadth);
  constexpr double kMinWildRows = 3;
  constexpr double kMinWildShare = 0.04;
  const ColumnStats& known = column.known;
  if (column.cells.type() == ColumnType::kDate || !(known.min < known.max)) return std::nullopt;
  const auto beyond = [&](double ranges) {
    return column.ShareOfRows([&](std::size_t row) {
      const double value = column.cells.number(row);
      return std::max(known.min - value, value - known.max) > ranges * (known.max - known.min);
    });
  };
  const double share = beyond(far);
  const double min_wild = std::max(kMinWildShare, (kMinWildRows - 0.5) / column.profile.rows);
  return column.AlarmIf(share > 0.5 || (share > 0 && beyond(wild) > min_wild),
                        "is far outside the pool's range", share);
}

std::optional<Alarm> Stuck(const ColumnCase& column, double breadth) {
  // A value may stay the same for several rows in a row, so this many count as one.
  constexpr double kRowsPerDraw = 6;
  constexpr double kMaxDraws = 60;
  constexpr double kChance = 1e-4;
  const ColumnProfile& profile = column.profile;
  if (profile.top_share < 1) return std::nullopt;
  // A column such as the weekday comes in long runs, so a batch may well lie within one.
  double share = std::max(UsualShare(column, &ColumnProfile::top_share),
                          UsualShare(column, &ColumnProfile::repeat_share));
  for (const ColumnProfile* member : column.members) {
    if (member->majority == profile.majority) share = std::max<double>(share, member->top_share);
  }
  const double draws = std::min(breadth * profile.present / kRowsPerDraw, kMaxDraws);
  return column.AlarmIf(std::pow(share, draws) < kChance, kStuckProblem,
                        1 - profile.missing_share());
}

// A change of unit moves both the cells' size and their deviation, and by the same factor.
std::optional<Alarm> Rescaled(const ColumnCase& column, double breadth) {
  // The log of the size must leave the members' range by this much, plus some deviations between
  // the members and some standard errors of the batch.
  constexpr double kMinLogFactor = 0.9;
  constexpr double kMemberDeviations = 2.8;
  constexpr double kStandardErrors = 3;
  constexpr double kMaxIndependentRows = 30;
  constexpr std::size_t kMinCells = 5;
  constexpr double kShareInDeviation = 0.7;
  const ColumnProfile& profile = column.profile;
  const auto has_sizes = [](const ColumnProfile& one) { return one.nonzero >= kMinCells; };
  const std::vector<double> deviations = column.LogDeviations();
  const std::vector<double> sizes = column.Sorted(&ColumnProfile::log_size, has_sizes);
  if (!has_sizes(profile) || sizes.empty() || deviations.empty()) return std::nullopt;

  const auto count = static_cast<double>(sizes.size());
  const double mean = Sum(sizes) / count;
  const double between = std::sqrt(std::max(Dot(sizes, sizes) / count - mean * mean, 0.0));
  const double within = Sum(column.Sorted(&ColumnProfile::log_size_deviation, has_sizes)) / count;
  const double rows =
      std::max(breadth * std::min<double>(profile.nonzero, kMaxIndependentRows), 1.0);
  const double margin = kMinLogFactor + kMemberDeviations * between / std::sqrt(count) +
                        kStandardErrors * within / std::sqrt(rows);
  const double excess =
      profile.log_size - std::clamp<double>(profile.log_size, sizes.front(), sizes.back());
  const double widening = profile.log_deviation - deviations[deviations.size() / 2];
  if (!(std::abs(excess) > margin && widening / excess > kShareInDeviation)) return std::nullopt;
  const double factor = std::exp(std::abs(profile.log_size - mean));
  return Alarm{column.cells.name(),
               fmt::format("is about {:.0f} times too {}", factor, excess > 0 ? "large" : "small"),
               static_cast<double>(profile.nonzero) / profile.rows};
}

}  // namespace

std::vector<Alarm> CheckColumns(const TableStats& stats, std::span<const MemberPtr> members,
                                const SwapCheck& swaps, const Table& cells) {
  const auto columns = Map(Iota(stats.size()), [&](std::size_t k) {
    return ColumnCase{cells.columns()[k], ColumnProfile(cells.columns()[k]), stats[k],
                      Map(members, [&](const MemberPtr& member) { return &member->profiles[k]; })};
  });
  const double breadth = Breadth(columns);
  const auto swapped = swaps.Find(cells, breadth);
  std::vector<Alarm> alarms;
  for (std::size_t k = 0; k < columns.size(); ++k) {
    const ColumnCase& column = columns[k];
    std::optional<Alarm> alarm = Emptied(column);
    if (!alarm && swapped && Contains(*swapped, k)) {
      const std::string& other = cells.columns()[swapped->at(0) + swapped->at(1) - k].name();
      alarm = column.AlarmIf(true, "seems swapped with " + Quoted(other),
                             1 - column.profile.missing_share());
    }
    if (!alarm) alarm = UnseenCategories(column);
    if (!alarm) alarm = OffConstant(column);
    if (!alarm) alarm = OutOfRange(column, breadth);
    if (!alarm) alarm = Stuck(column, breadth);
    if (!alarm) alarm = Rescaled(column, breadth);
    if (alarm) alarms.push_back(std::move(*alarm));
  }
  return alarms;
}

}  // namespace poolwise
