#include "model/recipe.h"

#include <functional>

#include "base/sequence.h"

namespace poolwise {
namespace {

template <typename Value, typename Save>
Record SaveMap(const std::map<std::string, Value>& map, Save save) {
  Record record;
  record.Put("keys", Map(map, [](const auto& one) { return one.first; }))
      .Put("values", Map(map, [&](const auto& one) { return save(one.second); }));
  return record;
}

template <typename Stored, typename Load>
auto LoadMap(const Record& record, Load load) {
  const auto& keys = record.Get<std::string>("keys");
  const auto& values = record.Get<Stored>("values", keys.size());
  std::map<std::string, std::decay_t<decltype(load(values.front()))>> map;
  for (std::size_t i = 0; i < keys.size(); ++i) map[keys[i]] = load(values[i]);
  return map;
}

Record SaveGrid(const Grid& grid) {
  return SaveMap(grid,
                 [](const std::vector<double>& values) { return Record().Put("values", values); });
}

Grid LoadGrid(const Record& record) {
  return LoadMap<Record>(record, [](const Record& one) { return one.Get<double>("values"); });
}

}  // namespace

Record SaveRecipe(TrainOptions options) {
  Record record;
  for (const Option& option : options.Declare()) {
    if (const auto number = option.Number()) record.PutOne(std::string(option.field()), *number);
  }
  record.Put("learners", options.learners)
      .PutOne("meta", options.meta)
      .PutOne("grids", SaveMap(options.grids, SaveGrid))
      .PutOne("class_weights", SaveMap(options.class_weights, std::identity()))
      .PutCount("paper_grids", options.paper_grids)
      .PutWord("seed", options.seed);
  if (!options.positive.empty()) record.PutOne("positive", options.positive);
  return record;
}

TrainOptions LoadRecipe(const Record& record) {
  TrainOptions options{
      .learners = record.Get<std::string>("learners"),
      .meta = record.GetOne<std::string>("meta"),
      .grids = LoadMap<Record>(record.GetOne<Record>("grids"), LoadGrid),
      .paper_grids = record.GetFlag("paper_grids"),
      .class_weights = LoadMap<double>(record.GetOne<Record>("class_weights"), std::identity()),
      .seed = record.GetWord("seed")};
  if (record.Has("positive")) options.positive = record.GetOne<std::string>("positive");
  for (const Option& option : options.Declare()) {
    // Of the numbers, only these two are unset by default.
    const bool number =
        option.Number() || option.Is(&options.time_limit_seconds) || option.Is(&options.metric);
    if (number && record.Has(option.field()))
      RequireStored(option.SetNumber(record.GetOne<double>(option.field())), option.field());
  }
  return options;
}

TrainOptions WithTimeShare(TrainOptions options, double share) {
  if (options.time_limit_seconds) *options.time_limit_seconds *= share;
  return options;
}

}  // namespace poolwise
