#include "features/encoder.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/fail.h"
#include "base/sequence.h"
#include "features/sketch.h"
#include "table/spellings.h"
#include "table/suspects.h"

namespace poolwise {
namespace {

constexpr double kClip = 30;
constexpr double kCompressFrom = 3;

Encoder::Field FitLevels(const ColumnStats& stats, EncoderStyle style) {
  const std::vector<std::pair<std::string, std::size_t>> levels(stats.level_rows.begin(),
                                                                stats.level_rows.end());
  const auto rows =
      Map(levels, [](const auto& level) { return static_cast<double>(level.second); });
  const double total = Sum(rows);
  Indices kept = OrderBy(levels.size(), [&](std::size_t i) { return -rows[i]; });
  kept.resize(std::min(kept.size(), style.max_levels));
  if (levels.size() == 1 && !(style.flag_missing && stats.missing > 0) && style.standardize) {
    kept.clear();
  }
  std::ranges::sort(kept);
  Encoder::Field field;
  for (const std::size_t i : kept) {
    field.levels.Add(levels[i].first);
    field.centers.push_back(rows[i] / total);
  }
  field.width = kept.size();
  // A pool's unit is half the range. For a model, two levels are as far apart as a flag's values.
  if (style.standardize) field.scale = style.keep_order ? std::numbers::sqrt2 : 2;
  return field;
}

// The spread of values that are nearly all the same.
double SparseSpread(const std::vector<double>& values, double center, double range) {
  std::vector<double> gaps;
  for (const double value : values) {
    if (value != center) gaps.push_back(std::abs(value - center));
  }
  return (gaps.empty() ? range : Quantile(gaps, 0.5)) / 2;
}

// Returns zero unless the values are skewed sizes. The scale is linear below the knee, so zeros fit
// in.
double KneeOf(std::vector<double> values) {
  constexpr double kMinSkewness = 1;
  constexpr std::size_t kMinDistinct = 6;
  constexpr double kKneesInMedian = 3;
  const double largest = std::ranges::max(values);
  if (!(largest > 0)) return 0;
  const double mean = Mean(values) / largest;
  const auto moment = [&](int power) {
    return Mean(Map(values, [&](double value) { return std::pow(value / largest - mean, power); }));
  };
  if (!(moment(3) > kMinSkewness * std::pow(moment(2), 1.5))) return 0;
  std::vector<double> distinct = values;
  SortUnique(distinct);
  std::erase(values, 0);
  return distinct.size() < kMinDistinct ? 0 : Quantile(values, 0.5) / kKneesInMedian;
}

Encoder::Field FitNumbers(const ColumnStats& stats, const Column& sample, EncoderStyle style) {
  Encoder::Field field;
  const bool flagged = style.flag_missing && stats.missing > 0;
  const bool empty = stats.min > stats.max;
  const bool varies = stats.min < stats.max;
  field.width = varies || (!empty && (flagged || !style.standardize)) ? (flagged ? 2 : 1) : 0;
  field.centers = {empty ? 0 : stats.min};
  std::vector<double> values;
  for (std::size_t row = 0; row < sample.size(); ++row) {
    if (!sample.missing(row)) values.push_back(sample.number(row));
  }
  if (!varies) return field;
  if (values.empty()) values = {stats.min, stats.max};
  if (style.unskew && style.standardize && stats.min >= 0) field.knee = KneeOf(values);
  for (double& value : values) value = field.Unskewed(value);

  std::vector<double> scratch = values;
  const double low = Quantile(scratch, 0.01);
  const double high = Quantile(scratch, 0.99);
  // In units of the winsorised range, whose square may not fit in a double.
  const auto unit = [&](double value) {
    return (std::clamp(value, low, high) - low) / (high - low);
  };
  double center = low;
  double spread = 0;
  if (low < high) {
    scratch = Map(values, unit);
    const double mean = Sum(scratch) / static_cast<double>(scratch.size());
    for (double& value : scratch) value -= mean;
    center += mean * (high - low);
    spread = std::sqrt(Dot(scratch, scratch) / static_cast<double>(scratch.size())) * (high - low);
  }
  const double range = field.Unskewed(stats.max) - field.Unskewed(stats.min);
  if (std::ranges::all_of(values, [&](double v) { return v == stats.min || v == stats.max; })) {
    spread = range / 2;
  } else if (spread == 0) {
    spread = SparseSpread(values, center, range);
  }
  if (!std::isfinite(center) || !std::isfinite(spread)) {
    Fail<DataError>("column {} spans more than a double can hold. Rescale it.",
                    Quoted(sample.name()));
  }
  // Unscaled, a mean that outliers drag away would cost the other rows their digits.
  field.centers = {style.standardize ? center : Quantile(values, 0.5)};
  if (style.standardize) field.scale = 1 / std::max(spread, std::numeric_limits<double>::min());
  if (!style.standardize && !style.keep_order) field.flag *= spread;
  return field;
}

Encoder::Field FitSketches(const Column& sample, EncoderStyle style) {
  // A text or a vector counts for as much as this many standardised columns.
  constexpr double kColumnsOfWeight = 4;
  Encoder::Field field{.width = Sketcher::WidthFor(sample)};
  field.centers.resize(field.width);
  const Indices rows = Where(sample.size(), [&](std::size_t row) { return !sample.missing(row); });
  if (rows.empty() || field.width == 0) return {};
  const double share = 1 / static_cast<double>(rows.size());
  Sketcher sketcher;
  std::vector<double> sketch(field.width);
  double squares = 0;
  for (const std::size_t row : rows) {
    sketcher.Sketch(sample, row, sketch);
    squares += share * Dot(sketch, sketch);
    for (std::size_t k = 0; k < field.width; ++k) field.centers[k] += share * sketch[k];
  }
  const double variance = squares - Dot(field.centers, field.centers);
  if (style.standardize && variance > 1e-12 * squares)
    field.scale = std::sqrt(kColumnsOfWeight / variance);
  return field;
}

Encoder::Field FitField(const ColumnStats& stats, const Column& sample, EncoderStyle style) {
  switch (sample.type()) {
    case ColumnType::kNumber:
    case ColumnType::kTime:
      return FitNumbers(stats, WithoutNumbers(sample, FillValues(sample)), style);
    case ColumnType::kCategory:
      return FitLevels(stats, style);
    case ColumnType::kText:
    case ColumnType::kVector:
      return FitSketches(sample, style);
    case ColumnType::kDate:
      return {.centers = {0}};
    case ColumnType::kId:
      break;
  }
  return {};
}

double BoundTail(double value, EncoderStyle style) {
  // Even unscaled values must have squares that fit: in float for a model, in double for a pool.
  if (!style.standardize) {
    const double largest = style.keep_order ? 1e15 : 1e150;
    return std::clamp(value, -largest, largest);
  }
  if (!style.keep_order) return std::clamp(value, -kClip, kClip);
  const double excess = std::min(std::abs(value), 1e300) - kCompressFrom;
  return std::copysign(kCompressFrom + std::log1p(excess), value);
}

}  // namespace

Encoder::Encoder(const TableStats& stats, const Table& sample, EncoderStyle style,
                 const Context& context)
    : fields_(stats.size()), style_(style) {
  const double operations = 100.0 * static_cast<double>(sample.rows() * stats.size());
  context.ForWork(fields_.size(), operations, [&](std::size_t i) {
    fields_[i] = FitField(stats[i], sample.columns()[i], style);
  });
  Place();
}

void Encoder::Place() {
  std::size_t next = 0;
  for (Field& field : fields_) {
    field.first = next;
    next += field.width;
  }
  width_ = std::max<std::size_t>(next, 1);  // a column of zeros, when every other is constant
}

Encoder::Encoder(const Record& record, const Schema& schema)
    : style_{record.GetFlag("standardize"), record.GetFlag("center"), record.GetFlag("keep_order"),
             record.GetFlag("flag_missing")} {
  const Indices widths = record.GetIndices("widths", EncoderStyle::kMaxLevels + 1);
  RequireStored(widths.size() == schema.fields.size(), "widths");
  const auto& scales = record.Get<double>("scales", widths.size());
  const auto& weights = record.Get<double>("weights", widths.size());
  std::span centers = record.Get<double>("centers");
  std::span levels = record.Get<std::string>("levels");
  for (std::size_t i = 0; i < widths.size(); ++i) {
    const bool number = HoldsNumbers(schema.fields[i].type);
    const bool category = schema.fields[i].type == ColumnType::kCategory;
    const std::size_t count = number ? 1 : widths[i];
    RequireStored(count <= centers.size() &&
                      widths[i] <= (number     ? 2
                                    : category ? levels.size()
                                               : Sketcher::kMaxWidth) &&
                      (widths[i] == 0 || schema.fields[i].type != ColumnType::kId),
                  "encoder");
    Field& field = fields_.emplace_back();
    field.width = widths[i];
    field.scale = scales[i];
    field.weight = weights[i];
    if (record.Has("knees")) field.knee = record.Get<double>("knees", widths.size())[i];
    field.centers.assign(centers.begin(), centers.begin() + static_cast<std::ptrdiff_t>(count));
    centers = centers.subspan(count);
    if (!category) continue;
    for (const std::string& level : levels.first(count)) {
      const std::int32_t code = field.levels.Add(level);
      if (schema.fields[i].format.merge_spellings) continue;
      if (const auto [place, first] = field.by_value.emplace(LoosestSpelling(level), code); !first)
        place->second = Column::kMissing;
    }
    levels = levels.subspan(count);
  }
  Place();
}

Record Encoder::Save() const {
  std::vector<double> centers;
  std::vector<std::string> levels;
  for (const Field& field : fields_) {
    std::ranges::copy(field.centers, std::back_inserter(centers));
    std::ranges::copy(field.levels.levels(), std::back_inserter(levels));
  }
  Record record;
  record.PutCount("standardize", style_.standardize)
      .PutCount("center", style_.center)
      .PutCount("keep_order", style_.keep_order)
      .PutCount("flag_missing", style_.flag_missing)
      .PutIndices("widths", Map(fields_, [](const Field& field) { return field.width; }))
      .Put("scales", Map(fields_, [](const Field& field) { return field.scale; }))
      .Put("weights", Map(fields_, [](const Field& field) { return field.weight; }))
      .Put("centers", std::move(centers))
      .Put("levels", std::move(levels));
  if (const auto knees = Map(fields_, [](const Field& field) { return field.knee; });
      Sum(knees) > 0)
    record.Put("knees", knees);
  return record;
}

template <typename T>
void Encoder::EncodeNumbers(const Table& table, std::size_t index, std::size_t first_row,
                            MatrixView<T> out, EncodingTally& tally) const {
  const Column& column = table.columns()[index];
  const Field& field = fields_[index];
  const double origin = style_.center ? field.centers[0] : 0;
  const double scale = field.scale;
  const double weight = field.weight;
  const double usual = style_.standardize && style_.keep_order ? kCompressFrom : kClip;
  T* cell = out.data() + field.first;
  for (std::size_t row = first_row; row < first_row + out.rows(); ++row, cell += out.columns()) {
    const double raw = column.number(row);
    double value = (field.Unskewed(raw) - origin) * scale;
    if (!(std::abs(value) <= usual)) [[unlikely]] {
      if (std::isinf(raw)) FailOnInfinity(table, column, row);
      if (std::isnan(raw)) {
        tally.AddMissing(column, 1);
        value = (field.centers[0] - origin) * scale;
        if (field.width == 2) cell[1] = static_cast<T>(field.flag * weight);
      } else {
        value = BoundTail(value, style_);
      }
    }
    *cell = static_cast<T>(value * weight);
  }
}

template <typename T>
void Encoder::EncodeLevels(const Column& column, const Field& field, std::size_t first_row,
                           MatrixView<T> out, EncodingTally& tally) const {
  const double scale = field.scale * field.weight;
  const double shift = style_.center ? -scale : 0;
  for (std::size_t row = 0; row < out.rows(); ++row) {
    const std::span<T> cells = out[row].subspan(field.first, field.width);
    const bool missing = column.missing(first_row + row);
    // With flags, missing is a state of its own: none of the levels.
    const double factor = missing && !style_.flag_missing ? shift + scale : shift;
    for (std::size_t k = 0; k < field.width; ++k)
      cells[k] = static_cast<T>(field.centers[k] * factor);
    if (missing) {
      tally.AddMissing(column, 1);
      continue;
    }
    const std::string& cell = column.levels()[column.code(first_row + row)];
    std::int32_t level = field.levels.Find(CanonicalLevel(cell));
    if (level == Column::kMissing && !field.by_value.empty()) {
      const auto alike = field.by_value.find(LoosestSpelling(cell));
      if (alike != field.by_value.end()) level = alike->second;
    }
    if (level != Column::kMissing) {
      cells[level] = static_cast<T>(field.centers[level] * shift + scale);
    } else if (field.width < EncoderStyle::kMaxLevels) {
      tally.AddUnseen(column, first_row + row);
    }
  }
}

template <typename T>
void Encoder::EncodeSketches(const Column& column, const Field& field, std::size_t first_row,
                             MatrixView<T> out, EncodingTally& tally) const {
  Sketcher sketcher;
  std::vector<double> sketch(field.width);
  for (std::size_t row = 0; row < out.rows(); ++row) {
    if (column.missing(first_row + row)) {
      tally.AddMissing(column, 1);
      sketch = field.centers;
    } else {
      sketcher.Sketch(column, first_row + row, sketch);
    }
    for (std::size_t k = 0; k < field.width; ++k) {
      const double value = (sketch[k] - (style_.center ? field.centers[k] : 0)) * field.scale;
      out[row][field.first + k] = static_cast<T>(
          field.weight * (std::abs(value) <= kClip ? value : BoundTail(value, style_)));
    }
  }
}

template <typename T>
void Encoder::Encode(const Table& table, std::size_t first_row, MatrixView<T> out,
                     EncodingTally& tally) const {
  std::ranges::fill(out.cells(), T{0});
  constexpr std::size_t kRowsInCache = 64;  // the cells are read by column and written by row
  for (std::size_t begin = 0; begin < out.rows(); begin += kRowsInCache) {
    const MatrixView<T> part = out.Rows(begin, std::min(out.rows(), begin + kRowsInCache));
    for (std::size_t i = 0; i < fields_.size(); ++i) {
      if (fields_[i].width == 0) continue;
      const Column& column = table.columns()[i];
      if (column.holds_numbers()) {
        EncodeNumbers(table, i, first_row + begin, part, tally);
      } else if (column.type() == ColumnType::kCategory) {
        EncodeLevels(column, fields_[i], first_row + begin, part, tally);
      } else {
        EncodeSketches(column, fields_[i], first_row + begin, part, tally);
      }
    }
  }
}

template <typename T>
Matrix<T> Encoder::Encode(const Table& table, EncodingTally& tally, const Context& context) const {
  Matrix<T> out(table.rows(), width_);
  constexpr std::size_t kCellsPerTask = 32'768;
  context.ForBlocks(table.rows(), DivideUp(kCellsPerTask, width_),
                    [&](std::size_t begin, std::size_t end) {
                      Encode(table, begin, out.Rows(begin, end), tally);
                    });
  return out;
}

template void Encoder::Encode(const Table&, std::size_t, MatrixView<float>, EncodingTally&) const;
template void Encoder::Encode(const Table&, std::size_t, MatrixView<double>, EncodingTally&) const;
template Matrix<float> Encoder::Encode(const Table&, EncodingTally&, const Context&) const;
template Matrix<double> Encoder::Encode(const Table&, EncodingTally&, const Context&) const;

}  // namespace poolwise
