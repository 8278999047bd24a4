// The cells that a space holds as they are, and how it forgets them without changing its distances.
#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "mmd/space.h"

namespace poolwise {
namespace {

// A forgotten category keeps its dimension, under a name that is not UTF-8 and so matches no cell.
constexpr char kForgotten = '\xFF';

}  // namespace

std::vector<ColumnValues> Space::Values() const {
  return Map(Iota(stats_.size()), [&](std::size_t k) {
    const ColumnStats& column = stats_[k];
    ColumnValues values;
    for (const auto& [level, rows] : column.level_rows) values.levels.insert(level);
    if (column.min <= column.max)
      values.numbers = {column.min, column.max, encoder_.fields()[k].centers.front()};
    return values;
  });
}

void Space::Forget(std::span<const ColumnValues> values, const TableStats& remaining,
                   bool keep_centers) {
  for (std::size_t k = 0; k < stats_.size(); ++k) {
    const auto& [numbers, levels] = values[k];
    ColumnStats& column = stats_[k];
    const Encoder::Field& field = encoder_.fields()[k];
    if (!levels.empty()) {
      for (const std::string& level : levels) column.level_rows.erase(level);
      encoder_.RenameLevels(
          k, Map(Iota(field.width), [&](std::size_t i) {
            const std::string& level = field.levels.levels()[i];
            return values[k].levels.contains(level) ? fmt::format("{}{}", kForgotten, i) : level;
          }));
    }
    if (numbers.empty()) continue;
    const ColumnStats& rest = remaining[k];
    if (numbers.contains(column.min) || numbers.contains(column.max))
      std::tie(column.min, column.max) = std::pair(rest.min, rest.max);
    if (const double center = field.centers.front();
        numbers.contains(center) && (!keep_centers || field.width == 0)) {
      // A small step hides the cell, and moves only where missing cells are placed.
      constexpr double kSteps = 16;
      const double step = std::exp2(std::floor(std::log2((rest.max - rest.min) / kSteps)));
      const double fallback = rest.min <= rest.max ? rest.min : 0;
      encoder_.Recenter(k,
                        step > 0 && field.width > 0 ? std::round(center / step) * step : fallback);
    }
  }
}

bool Space::MeasuresLike(const Space& other) const {
  const auto alike = [](const Encoder::Field& a, const Encoder::Field& b) {
    const auto same_level = [](const std::string& one, const std::string& another) {
      return one == another || one.starts_with(kForgotten) || another.starts_with(kForgotten);
    };
    return a.width == b.width &&
           (a.width == 0 ||
            (a.scale == b.scale && a.weight == b.weight && a.centers == b.centers)) &&
           std::ranges::equal(a.levels.levels(), b.levels.levels(), same_level);
  };
  return engine_.gamma() == other.engine_.gamma() &&
         std::ranges::equal(encoder_.fields(), other.encoder_.fields(), alike);
}

void Space::ReuseForgotten(const TableStats& stats) {
  for (std::size_t k = 0; k < stats.size(); ++k) {
    const Dictionary& known = encoder_.fields()[k].levels;
    std::vector<std::string> levels = known.levels();
    auto slot = levels.begin();
    for (const auto& [level, rows] : stats[k].level_rows) {
      slot = std::find_if(slot, levels.end(),
                          [](const auto& one) { return one.starts_with(kForgotten); });
      if (slot == levels.end() || known.Find(level) != Column::kMissing) continue;
      *slot = level;
      stats_[k].level_rows[level] = rows;
    }
    if (levels != known.levels()) encoder_.RenameLevels(k, levels);
  }
}

bool Space::Overlooks(std::size_t column, const ColumnStats& cells) const {
  const ColumnStats& known = stats_[column];
  const Encoder::Field& field = encoder_.fields()[column];
  // A column that varied and still has no dimension, such as a date, is left out on purpose.
  if (field.width > 0 || known.min < known.max || cells.is_date) return false;
  const auto unknown = [&](const auto& level) { return !known.level_rows.contains(level.first); };
  return std::ranges::any_of(cells.level_rows, unknown) ||
         (cells.min <= cells.max && (cells.min != known.min || cells.max != known.max));
}

bool Space::Extend(const TableStats& stats) {
  // A rarer category does little to tell a member apart, and each new one voids the pool's index.
  constexpr std::size_t kRowsPerCommonLevel = 4;
  const std::size_t old_width = encoder_.fields().back().first + encoder_.fields().back().width;
  for (std::size_t k = 0; k < stats.size(); ++k) {
    const ColumnStats& cells = stats[k];
    ColumnStats& known = stats_[k];
    Encoder::Field field = encoder_.fields()[k];
    const std::size_t width = field.width;
    const bool overlooked = Overlooks(k, cells);
    const auto add_level = [&](const std::string& level, std::size_t rows) {
      if (field.levels.Find(level) != Column::kMissing || field.width == EncoderStyle::kMaxLevels)
        return;
      field.levels.Add(level);
      field.centers.push_back(0);
      ++field.width;
      known.level_rows.emplace(level, rows);
    };
    if (overlooked && cells.min <= cells.max) {
      known.Merge(cells);
      const double half_range = known.max / 2 - known.min / 2;
      field.width = 1;
      field.centers = {known.min + half_range};
      if (encoder_.style().standardize && std::isnormal(half_range)) field.scale = 1 / half_range;
    } else if (overlooked && !known.level_rows.empty()) {
      add_level(known.level_rows.begin()->first, 0);
      field.centers = {1};
    }
    for (const auto& [level, rows] : cells.level_rows) {
      if (overlooked || (width > 0 && kRowsPerCommonLevel * rows >= cells.rows))
        add_level(level, rows);
    }
    if (field.width != width) encoder_.Replace(k, std::move(field));
  }
  return encoder_.fields().back().first + encoder_.fields().back().width > old_width;
}

void Space::RestoreLevels(const Space& other) {
  for (std::size_t k = 0; k < stats_.size(); ++k) {
    std::vector<std::string> levels = encoder_.fields()[k].levels.levels();
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (levels[i].starts_with(kForgotten))
        levels[i] = other.encoder_.fields()[k].levels.levels()[i];
    }
    encoder_.RenameLevels(k, levels);
    const auto& level_rows = other.stats_[k].level_rows;
    stats_[k].level_rows.insert(level_rows.begin(), level_rows.end());
  }
}

}  // namespace poolwise
