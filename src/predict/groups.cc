#include "predict/groups.h"

#include "base/fail.h"
#include "predict/predictor.h"
#include "table/labels.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Another tool's model is given the caller's whole table, so it runs once for all the groups.
class WholeTableModels {
 public:
  WholeTableModels(const ExternalModels& external, const Table& table)
      : external_(external), table_(table) {}

  ExternalModels For(const Indices& rows) {
    if (!external_.predict) return external_;
    return {external_.can_run,
            [this, &rows](const std::string& name, const std::string& uri, const Table&) {
              if (!answers_.contains(name)) answers_[name] = external_.predict(name, uri, table_);
              const Predictions& all = answers_[name];
              const std::size_t width = all.probabilities.size() / table_.rows();
              Predictions own{.classes = all.classes};
              // An answer of the wrong size is left empty, for the caller to refuse.
              if (width * table_.rows() != all.probabilities.size()) return own;
              for (const std::size_t row : rows)
                std::copy_n(all.probabilities.data() + row * width, width,
                            std::back_inserter(own.probabilities));
              return own;
            }};
  }

 private:
  const ExternalModels& external_;
  const Table& table_;
  std::map<std::string, Predictions> answers_;
};

// The parts may have different classes, if another tool's model predicts more than it was said to.
Predictions Interleave(std::span<const Predictions> parts, std::span<const Indices> places,
                       std::size_t rows, Outputs outputs) {
  Predictions all{.labels = Indices(rows), .label_type = parts.front().label_type};
  Dictionary seen;
  for (const Predictions& part : parts) {
    for (const std::string& name : part.classes) seen.Add(name);
    all.filled.Add(part.filled);
  }
  all.classes = seen.levels();
  SortClasses(all.classes, all.label_type);
  const Dictionary columns(all.classes);
  if (outputs == Outputs::kProbabilities) all.probabilities.resize(rows * all.classes.size());
  for (std::size_t g = 0; g < parts.size(); ++g) {
    const auto own =
        Map(parts[g].classes, [&](const std::string& name) { return columns.Find(name); });
    for (std::size_t i = 0; i < places[g].size(); ++i) {
      all.labels[places[g][i]] = own[parts[g].labels[i]];
      for (std::size_t c = 0; c < own.size() && outputs == Outputs::kProbabilities; ++c)
        all.probabilities[places[g][i] * all.classes.size() + own[c]] =
            parts[g].probabilities_of(i)[c];
    }
  }
  return all;
}

}  // namespace

std::string GroupedPredictions::Alarm() const {
  const Indices alarmed =
      Where(groups.size(), [&](std::size_t g) { return groups[g].novelty.alarm(); });
  if (alarmed.empty()) return "";
  const Group& first = groups[alarmed.front()];
  return fmt::format("in {}{}, {}", Quoted(first.name),
                     alarmed.size() > 1 ? fmt::format(" (one of {} with an alarm)",
                                                      Counted(alarmed.size(), "batch"))
                                        : "",
                     first.novelty.Reason());
}

GroupedPredictions PredictGroups(const SnapshotPtr& snapshot, const Batch& whole,
                                 const Column& groups, const BlendOptions& options, Outputs outputs,
                                 const Context& context) {
  Dataset data{Table()};
  whole.ForEachBlock([&](const Table& table) {
    data = Dataset(Conform(snapshot->schema(), table), whole.labels());
  });
  if (groups.size() != whole.rows()) {
    Fail<DataError>("{} has {} but {}.", data.features.source(), Counted(whole.rows(), "row"),
                    Counted(groups.size(), "domain value"));
  }
  Factor factor(groups);
  std::vector<Indices> places = factor.RowsByValue();
  if (Indices rest = Where(whole.rows(),
                           [&](std::size_t row) { return factor.codes[row] == Factor::kMissing; });
      !rest.empty()) {
    places.push_back(std::move(rest));
    factor.values.emplace_back();
  }

  WholeTableModels external(options.external, data.features);
  GroupedPredictions result;
  std::vector<Predictions> parts;
  const Runtime quiet{.threads = context.threads(), .cancelled = context.runtime().cancelled};
  for (std::size_t g = 0; g < places.size(); ++g) {
    const Context step(context,
                       static_cast<double>(places[g].size()) / static_cast<double>(whole.rows()));
    const Dataset own = data.Take(places[g]);
    BlendOptions settings = options;
    settings.external = external.For(places[g]);
    Novelty novelty;
    const Predictor predictor(
        snapshot, PlanBatch(snapshot, {own.features, own.labels}, settings, step, &novelty), step);
    parts.push_back(predictor.Predict(own.features, settings.external, Context(quiet), outputs));
    result.groups.push_back(
        {factor.values[g], places[g].size(), predictor.plan().adaptation, std::move(novelty)});
  }
  result.predictions = Interleave(parts, places, whole.rows(), outputs);
  return result;
}

}  // namespace poolwise
