#include "pool/sample.h"

#include <cmath>

#include "model/recipe.h"
#include "table/builder.h"
#include "table/column_stats.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Each class's rows are shuffled and spread evenly from 0 to 1, and the lowest are kept.
Indices StratifiedSample(const Dataset& data, std::size_t count, Random random) {
  const Column& labels = *data.labels;
  if (labels.size() <= count) return Iota(labels.size());
  if (data.task() == Task::kRegress) return random.Sample(labels.size(), count);
  std::vector<double> keys(labels.size());
  for (Indices& rows : Factor(labels).RowsByValue()) {
    random.Shuffle(rows);
    for (std::size_t i = 0; i < rows.size(); ++i)
      keys[rows[i]] = static_cast<double>(i) / static_cast<double>(rows.size());
  }
  Indices kept = OrderBy(keys.size(), [&](std::size_t row) { return keys[row]; });
  kept.resize(count);
  std::ranges::sort(kept);
  return kept;
}

Record SaveLevels(const Column& column) {
  return SaveCells(Table({column.As(ColumnType::kCategory)}));
}

Column LoadLevels(const Record& record, const std::string& name, std::size_t rows) {
  const Schema schema{.fields = {{name, ColumnType::kCategory}}};
  Column column = LoadCells(record.GetOne<Record>(name), schema).columns().front();
  RequireStored(column.size() == rows, name);
  return column;
}

}  // namespace

Sample::Sample(const Dataset& rows, std::size_t max_rows, TrainOptions recipe)
    : places(StratifiedSample(rows, max_rows, Random(recipe.seed))),
      data(places.size() == rows.features.rows() ? rows : rows.Take(places)),
      recipe(std::move(recipe)) {}

Sample::Sample(const Record& record, const Schema& schema, LabelType label_type)
    : data(LoadCells(record.GetOne<Record>("cells"), schema)),
      recipe(LoadRecipe(record.GetOne<Record>("recipe"))) {
  const std::size_t rows = data.features.rows();
  data.features = Table(data.features.columns(), "the pool's samples", schema.named);
  data.schema = schema;
  data.label_type = label_type;
  data.labels = data.task() == Task::kRegress
                    ? Column::Numbers("labels", record.Get<double>("targets", rows))
                    : LoadLevels(record, "labels", rows);
  if (record.Has("groups")) data.groups = LoadLevels(record, "groups", rows);
  if (record.Has("weights")) data.weights = record.Get<double>("weights", rows);
  if (record.Has("held_out")) held_out = record.Get<float>("held_out", rows);
  RequireStored(rows > 0 && CountMissing(*data.labels) == 0 &&
                    std::ranges::all_of(data.weights,
                                        [](double one) { return one > 0 && std::isfinite(one); }),
                "sample");
}

Record Sample::Save() const {
  Record record;
  record.PutOne("cells", SaveCells(data.features)).PutOne("recipe", SaveRecipe(recipe));
  if (data.task() == Task::kRegress) {
    record.Put("targets", Map(Iota(data.labels->size()),
                              [&](std::size_t row) { return data.labels->number(row); }));
  } else {
    record.PutOne("labels", SaveLevels(*data.labels));
  }
  if (data.groups) record.PutOne("groups", SaveLevels(*data.groups));
  if (!data.weights.empty()) record.Put("weights", data.weights);
  if (trained()) record.Put("held_out", held_out);
  return record;
}

Dataset Concatenate(std::span<const Dataset> parts) {
  const auto has_groups = [](const Dataset& part) { return part.groups.has_value(); };
  const auto has_weights = [](const Dataset& part) { return !part.weights.empty(); };
  TableBuilder features;
  const ColumnType type =
      parts.back().task() == Task::kRegress ? ColumnType::kNumber : ColumnType::kCategory;
  ColumnBuilder labels(parts.back().labels->name(), type);
  ColumnBuilder groups("groups", ColumnType::kCategory);
  std::vector<double> weights;
  for (const Dataset& part : parts) {
    const std::size_t rows = part.features.rows();
    features.Append(part.features);
    labels.Append(part.labels->As(type));
    if (part.groups) groups.Append(part.groups->As(ColumnType::kCategory));
    for (std::size_t row = 0; row < rows; ++row) {
      if (!part.groups) groups.AddMissing();
      weights.push_back(has_weights(part) ? part.weights[row] : 1);
    }
  }
  Dataset all(features.Finish(), labels.Finish());
  all.schema = parts.back().schema;
  all.label_type = parts.back().label_type;
  all.readers = parts.back().readers;
  if (std::ranges::any_of(parts, has_groups)) all.groups = groups.Finish();
  if (std::ranges::any_of(parts, has_weights)) all.weights = std::move(weights);
  return all;
}

}  // namespace poolwise
