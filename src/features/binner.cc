#include "features/binner.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/random.h"

namespace poolwise {
namespace {

// Rare and unseen levels share this bin, and the frequent ones follow it.
constexpr std::uint8_t kOtherBin = 1;
constexpr std::size_t kMaxOwnBins = simd::kSetBins - kOtherBin - 1;
// More levels than one feature holds are spread over up to this many.
constexpr std::size_t kMaxSetFeatures = 8;
constexpr std::size_t kMinBins = 63;

// The search for a split visits every bin, so there are only as many as the rows can pay for. A bin
// costs more with more than two classes. A regression, which has no classes, gains from finer ones.
std::size_t MaxBins(std::size_t rows, std::size_t classes) {
  const std::size_t rows_per_bin = classes > 2 ? 128 : classes > 0 ? 64 : 16;
  return std::clamp<std::size_t>(rows / rows_per_bin, kMinBins, BinEdges::kMaxBins);
}

// Returns the levels that get bins of their own, the most frequent first.
Indices FrequentLevels(const ColumnStats& stats) {
  const Indices rows = Map(stats.level_rows, [](const auto& level) { return level.second; });
  Indices levels = OrderBy(rows.size(), [&](std::size_t i) { return ~rows[i]; });
  levels.resize(std::min(levels.size(), kMaxSetFeatures * kMaxOwnBins));
  return levels;
}

std::size_t SetFeatures(const Indices& frequent) {
  return std::max<std::size_t>(DivideUp(frequent.size(), kMaxOwnBins), 1);
}

// The place of a level in `Field::level_bins`.
std::uint32_t PlaceOf(const Dictionary& levels, const std::string& level) {
  const std::int32_t place = levels.Find(CanonicalLevel(level));
  return place == Column::kMissing ? levels.levels().size() : place;
}

// The places of a column's levels, after the place of a missing cell.
std::vector<std::uint32_t> PlacesOf(const Dictionary& levels, const Column& column) {
  std::vector<std::uint32_t> places(1, levels.levels().size() + 1);
  for (const std::string& level : column.levels()) places.push_back(PlaceOf(levels, level));
  return places;
}

}  // namespace

void Binner::FitNumbers(const Column& column, const ColumnStats& stats,
                        std::span<const std::size_t> sample, std::size_t max_bins, Field& field) {
  std::vector<double> values = {stats.min, stats.max};
  for (const std::size_t row : sample) {
    if (!column.missing(row)) values.push_back(column.number(row));
  }
  std::ranges::sort(values);
  const double median = values[values.size() / 2];
  // Ages, counts and the like often follow exact rules, so each of their values keeps its own bin.
  constexpr std::size_t kMaxExactValues = 127;
  const std::size_t distinct = std::inner_product(values.begin() + 1, values.end(), values.begin(),
                                                  std::size_t{1}, std::plus(), std::not_equal_to());
  field.edges = BinEdges::Fit(std::move(values), distinct <= kMaxExactValues ? distinct : max_bins);
  if (stats.missing == 0) field.edges.Find({&median, 1}, &field.missing_bin);
}

void Binner::FitLevels(const Column& column, const ColumnStats& stats, Field& field,
                       BinnedTable& binned) {
  for (const auto& [level, rows] : stats.level_rows) field.levels.Add(level);
  const std::size_t count = stats.level_rows.size();
  field.level_bins = Matrix<std::uint8_t>(field.width, count + 2);
  const std::vector<std::uint32_t> places = PlacesOf(field.levels, column);
  std::vector<std::uint32_t> row_places(column.size());
  for (std::size_t row = 0; row < column.size(); ++row)
    row_places[row] = places[column.code(row) + 1];

  const Indices frequent = FrequentLevels(stats);
  for (std::size_t k = 0; k < field.width; ++k) {
    const std::span<std::uint8_t> bins = field.level_bins[k];
    std::fill_n(bins.begin(), count + 1, kOtherBin);
    std::size_t next_bin = kOtherBin + 1;
    for (std::size_t i = k * kMaxOwnBins; i < std::min(frequent.size(), (k + 1) * kMaxOwnBins); ++i)
      bins[frequent[i]] = static_cast<std::uint8_t>(next_bin++);
    binned.features[field.first + k] = {next_bin, true};
    std::ranges::transform(row_places, binned.codes[field.first + k].begin(),
                           [&](std::uint32_t place) { return bins[place]; });
  }
}

std::pair<Binner, BinnedTable> Binner::Fit(const Table& table, const TableStats& stats,
                                           std::size_t classes, const Context& context) {
  Binner binner;
  for (const ColumnStats& column : stats) {
    const std::size_t levels = column.level_rows.size();
    const bool present = column.missing < column.rows;
    const bool varies = column.min < column.max || levels > 1 || (present && column.missing > 0);
    binner.fields_.push_back({.width = varies ? SetFeatures(FrequentLevels(column)) : 0});
  }
  binner.Place();

  // Sorting the sample is most of the work, and a few dozen values place an edge well enough.
  constexpr std::size_t kValuesPerBin = 32;
  constexpr std::size_t kRowsPerExtraValue = 64;
  const std::size_t max_bins = MaxBins(table.rows(), classes);
  const Indices sample =
      Random(0).Sample(table.rows(), kValuesPerBin * max_bins + table.rows() / kRowsPerExtraValue);
  BinnedTable binned(std::vector<BinnedTable::Feature>(binner.width_), table.rows());
  const double operations = 100.0 * static_cast<double>(table.rows() * stats.size());
  context.ForWork(stats.size(), operations, [&](std::size_t i) {
    Field& field = binner.fields_[i];
    const Column& column = table.columns()[i];
    if (field.width == 0) return;
    if (column.type() == ColumnType::kCategory) {
      FitLevels(column, stats[i], field, binned);
      return;
    }
    FitNumbers(column, stats[i], sample, max_bins, field);
    binned.features[field.first] = {field.edges.bins() + 1, false};
    EncodingTally unused;
    ReadNumbers(table, i, field, 0, table.rows(), binned.codes[field.first].data(), unused);
  });
  return {std::move(binner), std::move(binned)};
}

void Binner::Place() {
  for (Field& field : fields_) field.first = std::exchange(width_, width_ + field.width);
}

void Binner::ReadNumbers(const Table& table, std::size_t index, const Field& field,
                         std::size_t begin, std::size_t end, std::uint8_t* bins,
                         EncodingTally& tally) {
  const Column& column = table.columns()[index];
  std::array<double, 256> values;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (; begin < end; begin += values.size(), bins += values.size()) {
    const std::size_t count = std::min(values.size(), end - begin);
    bool finite = true;
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = column.number(begin + i);
      finite &= std::isfinite(values[i]);
    }
    field.edges.Find(std::span(values).first(count), bins);
    if (finite) continue;
    std::size_t missing = 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (std::isinf(values[i])) FailOnInfinity(table, column, begin + i);
      const auto absent = static_cast<std::uint8_t>(std::isnan(values[i]));
      bins[i] += absent * (field.missing_bin - bins[i]);  // A branch would be mispredicted.
      missing += absent;
    }
    if (field.missing_bin != 0) tally.AddMissing(column, missing);
  }
}

Binner::Reader::Reader(const Binner& binner, const Table& table)
    : binner_(binner), table_(table), places_(table.columns().size()) {
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Column& column = table.columns()[i];
    // A few rows of a large table have all its levels, and it is quicker to look up their cells.
    if (!column.holds_numbers() && column.levels().size() <= column.size())
      places_[i] = PlacesOf(binner.fields_[i].levels, column);
  }
}

void Binner::Reader::Read(std::size_t begin, std::size_t end, MatrixView<std::uint8_t> codes,
                          EncodingTally& tally) const {
  for (std::size_t i = 0; i < places_.size(); ++i) {
    const Field& field = binner_.fields_[i];
    const Column& column = table_.columns()[i];
    if (field.width == 0) continue;
    if (column.holds_numbers()) {
      ReadNumbers(table_, i, field, begin, end, codes[field.first].data(), tally);
      continue;
    }
    const std::size_t unseen_place = field.levels.levels().size();
    for (std::size_t k = 0; k < field.width; ++k) {
      const std::uint8_t* bins = field.level_bins[k].data();
      std::uint8_t* out = codes[field.first + k].data();
      for (std::size_t row = begin; row < end; ++row) {
        const std::int32_t code = column.code(row);
        const std::size_t place = !places_[i].empty() ? places_[i][code + 1]
                                  : code == Column::kMissing
                                      ? unseen_place + 1
                                      : PlaceOf(field.levels, column.levels()[code]);
        out[row - begin] = bins[place];
        if (k == 0 && place == unseen_place) tally.AddUnseen(column, row);
      }
    }
  }
}

Record Binner::Save() const {
  const auto save = [](const Field& field) {
    Record record;
    record.PutCount("width", field.width)
        .Put("edges", field.edges.edges())
        .PutCount("missing_bin", field.missing_bin)
        .Put("levels", field.levels.levels())
        .PutMatrix("level_bins", field.level_bins);
    return record;
  };
  Record record;
  record.Put("fields", Map(fields_, save));
  return record;
}

Binner::Binner(const Record& record, const Schema& schema) {
  for (const Record& stored : record.Get<Record>("fields", schema.fields.size())) {
    const bool number = HoldsNumbers(schema.fields[fields_.size()].type);
    Field& field = fields_.emplace_back();
    field.width = stored.GetCount("width", number ? 1 : kMaxSetFeatures);
    RequireStored(stored.Get<double>("edges").size() < BinEdges::kMaxBins, "edges");
    field.edges = BinEdges(stored.Get<double>("edges"));
    field.missing_bin = stored.GetCount<std::uint8_t>("missing_bin", BinEdges::kMaxBins);
    field.levels = Dictionary(stored.Get<std::string>("levels"));
    field.level_bins = stored.GetMatrix<std::uint8_t>("level_bins", number ? 0 : field.width,
                                                      field.levels.levels().size() + 2);
  }
  Place();
}

}  // namespace poolwise
