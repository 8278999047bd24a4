#include "features/level_lookup.h"

#include <cmath>

#include "base/key_index.h"
#include "features/target_statistics.h"
#include "table/builder.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// The rows of the lookup table are for an unseen level, a missing cell, and then each known level.
constexpr std::uint32_t kUnseenPlace = 0;
constexpr std::uint32_t kMissingPlace = 1;
constexpr std::uint32_t kFirstPlace = 2;

constexpr std::size_t kMaxStatistics = 32;
// A level with fewer rows would only let the learners memorise them.
constexpr std::size_t kMinFrequentRows = 10;
constexpr std::size_t kMaxFrequentLevels = 1000;

// `find` returns the number of a key. It is called once for each level that the rows have.
template <typename Find>
std::vector<std::uint32_t> PlacesOf(const Column& given, Find find) {
  const auto place = [&](std::uint64_t key) {
    const std::uint32_t number = find(key);
    return number == KeyIndex::kAbsent ? kUnseenPlace : kFirstPlace + number;
  };
  const Column column = Compacted(given);
  std::vector<std::uint32_t> of_levels(column.holds_numbers() ? 0 : column.levels().size(),
                                       kMissingPlace);
  std::vector<std::uint32_t> places(column.size(), kMissingPlace);
  for (std::size_t row = 0; row < column.size(); ++row) {
    if (column.missing(row)) continue;
    if (column.holds_numbers()) {
      places[row] = place(Random(KeyOfNumber(column.number(row))).Bits());
      continue;
    }
    std::uint32_t& known = of_levels[column.code(row)];
    if (known == kMissingPlace) known = place(Hash(column.levels()[column.code(row)]));
    places[row] = known;
  }
  return places;
}

class LevelLookup : public Step {
 public:
  LevelLookup(std::size_t source, KeyIndex keys, Table lookup)
      : Step(source), keys_(std::move(keys)), lookup_(std::move(lookup)) {}
  LevelLookup(const Record& record, const Schema& schema)
      : Step(record, schema,
             {ColumnType::kNumber, ColumnType::kCategory, ColumnType::kId, ColumnType::kText}),
        keys_(record.GetOne<Record>("keys")),
        lookup_(LoadCells(record.GetOne<Record>("lookup"),
                          LoadSchema(record.GetOne<Record>("columns")))) {
    RequireStored(lookup_.rows() == kFirstPlace + keys_.size(), "lookup");
  }

  std::vector<Column> Apply(const Table& table, EncodingTally& tally,
                            const Context& /*context*/) const override {
    const Column& column = table.columns()[source()];
    const auto places = PlacesOf(column, [&](std::uint64_t key) { return keys_.Find(key); });
    // New ids, texts and numbers are to be expected.
    for (std::size_t row = 0; row < places.size() && column.type() == ColumnType::kCategory;
         ++row) {
      if (places[row] == kUnseenPlace) tally.AddUnseen(column, row);
    }
    const Indices rows(places.begin(), places.end());
    return Map(lookup_.columns(), [&](const Column& own) { return own.Take(rows); });
  }

  Record Save() const override {
    return RecordOfKind("levels")
        .PutOne("keys", keys_.Save())
        .PutOne("columns", SaveSchema(SchemaOf(lookup_)))
        .PutOne("lookup", SaveCells(lookup_));
  }

 private:
  KeyIndex keys_;
  Table lookup_;
};

// Returns nothing if no level is frequent.
std::optional<Column> FrequentLevels(const Indices& counts) {
  Indices frequent = Where(counts.size(), [&](std::size_t place) {
    return place >= kFirstPlace && counts[place] >= kMinFrequentRows;
  });
  std::ranges::stable_sort(frequent, std::greater<>(), [&](std::size_t i) { return counts[i]; });
  frequent.resize(std::min(frequent.size(), kMaxFrequentLevels));
  if (frequent.empty()) return std::nullopt;
  std::vector<std::int32_t> codes(counts.size());
  std::vector<std::string> levels = {"rare"};
  codes[kMissingPlace] = Column::kMissing;
  for (const std::size_t place : frequent) {
    codes[place] = static_cast<std::int32_t>(levels.size());
    levels.push_back(std::to_string(levels.size()));
  }
  return Column::Categories("", std::move(codes), std::move(levels));
}

}  // namespace

FittedStep FitLevelLookup(const Table& table, std::size_t source, const FoldedLabels& labels) {
  const Column& column = table.columns()[source];
  KeyIndex keys;
  const auto places = PlacesOf(column, [&](std::uint64_t key) { return keys.Add(key); });
  Indices counts(kFirstPlace + keys.size());
  for (const std::uint32_t place : places) ++counts[place];

  std::vector<Column> lookup;
  FittedStep fitted;
  const auto add = [&](std::vector<double> of_levels, std::vector<double> of_rows) {
    lookup.push_back(Column::Numbers("", std::move(of_levels)));
    fitted.columns.push_back(Column::Numbers("", std::move(of_rows)));
  };
  for (const std::size_t label : labels.ScoredClasses(kMaxStatistics)) {
    if (auto statistic = FitTargetStatistic(places, counts.size(), labels, label))
      add(std::move(statistic->of_levels), std::move(statistic->of_rows));
  }
  // Levels that differ no more than by chance would only be noise to the learners.
  if (std::optional<Column> frequent = FrequentLevels(counts);
      frequent && !fitted.columns.empty()) {
    fitted.columns.push_back(frequent->Take(Indices(places.begin(), places.end())));
    lookup.push_back(std::move(*frequent));
  }
  // A new row is not among its level's training rows, so a training row does not count itself.
  const auto logs =
      Map(counts, [](std::size_t count) { return std::log(std::max<std::size_t>(count, 1)); });
  add(Map(counts, [](std::size_t count) { return std::log1p(count); }),
      Map(places, [&](std::uint32_t place) { return logs[place]; }));
  fitted.step = std::make_shared<LevelLookup>(source, std::move(keys), Table(std::move(lookup)));
  fitted.only_for_trees = column.holds_numbers();
  return fitted;
}

StepPtr LoadLevelLookup(const Record& record, const Schema& schema) {
  return std::make_shared<LevelLookup>(record, schema);
}

}  // namespace poolwise
