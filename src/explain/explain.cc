#include "poolwise/explain.h"

#include <cmath>

#include "base/fail.h"
#include "explain/shapley.h"
#include "poolwise/types.h"
#include "rank/query.h"
#include "table/schema.h"

namespace poolwise {
namespace {

// Each walk over this many columns costs as much as predicting a few million cells.
constexpr std::size_t kMaxExplainedColumns = 2000;
constexpr std::size_t kMaxBackgroundRows = 100;

Table BackgroundOf(const Schema& schema, const Table& rows, const ExplainOptions& options) {
  constexpr std::size_t kFewRows = 10;
  const Table all = options.background ? Conform(schema, *options.background) : rows;
  if (all.rows() == 0) Fail<DataError>("{} has no rows.", all.source());
  if (!options.background && all.rows() < kFewRows) {
    Fail<DataError>(
        "a row is explained by how it differs from others, and {} has only {}. Give some usual "
        "rows with {}.",
        all.source(), Counted(all.rows(), "row"),
        Spelled("--background", "background=", "`background`"));
  }
  // The importance is a mean over many rows, so each of those needs fewer to be compared with.
  constexpr std::size_t kImportanceCells = 400;
  const std::size_t enough =
      std::clamp<std::size_t>(kImportanceCells / schema.fields.size(), 2, 25);
  return SpreadOfRows(all, options.rows ? kMaxBackgroundRows : enough);
}

Explanation ExplainFunction(const Schema& schema, const PredictFunction& predict,
                            const Table& given, const ExplainOptions& options,
                            const Context& context) {
  CheckLimits(options);
  if (schema.fields.size() > kMaxExplainedColumns)
    Fail<DataError>("an explanation takes at most {} columns, and there are {}.",
                    kMaxExplainedColumns, schema.fields.size());
  if (options.labels && options.rows)
    Fail<OptionError>(
        "labels are for the importance alone, since a row's parts are those of its prediction");
  const Table all = Conform(schema, given);
  const Table background = BackgroundOf(schema, all, options);
  const Context aside(context, 0);
  Indices places = Iota(all.rows());
  Indices truths(all.rows());
  std::vector<double> signs(all.rows(), 1);
  if (options.labels) {
    if (options.labels->size() != all.rows())
      Fail<DataError>("{} has {} but {}.", all.source(), Counted(all.rows(), "row"),
                      Counted(options.labels->size(), "label"));
    const Predictions usual = predict(background, aside);
    const std::vector<std::string>& classes = usual.classes;
    const Column labels = usual.regresses()
                              ? AsTargets(*options.labels)
                              : KnownLabels(*options.labels, classes, context.runtime());
    if (usual.regresses()) {
      const double baseline = Mean(usual.values);
      signs = Map(places, [&](std::size_t row) {
        return std::copysign(1.0, labels.number(row) - baseline);
      });
    } else {
      truths = Map(places, [&](std::size_t row) { return IndexOf(classes, labels.text(row)); });
    }
    std::erase_if(places, [&](std::size_t row) {
      return labels.missing(row) || (!usual.regresses() && truths[row] == classes.size());
    });
  }
  if (places.empty()) Fail<DataError>("{} has no row to explain.", all.source());
  constexpr std::size_t kImportanceRows = 200;
  if (!options.rows)
    places = Gather(places, Random(options.seed).Sample(places.size(), kImportanceRows));

  const Table rows = all.Take(places);
  Predictions predictions = predict(rows, aside);
  const Indices classes =
      options.labels || predictions.regresses() ? Gather(truths, places) : predictions.labels;
  const Shapley shapley(predict, rows, background, options.rounds, aside);
  Matrix<double> parts(rows.rows(), schema.fields.size());
  context.ForSteps(rows.rows(), [&](std::size_t row, const Context& step) {
    const double probability = predictions.Output(row, classes[row]);
    std::ranges::copy(shapley.Parts(row, classes[row], probability, Random(options.seed).Fork(row),
                                    Context(step, 0)),
                      parts[row].begin());
  });

  Explanation explanation{.columns = all.names(),
                          .importance = std::vector<double>(parts.columns()),
                          .labelled = options.labels.has_value(),
                          .task = TaskOf(predictions.label_type),
                          .explained_rows = rows.rows()};
  for (std::size_t i = 0; i < parts.cells().size(); ++i) {
    const double part = parts.cells()[i] / static_cast<double>(rows.rows());
    explanation.importance[i % parts.columns()] +=
        options.labels ? signs[places[i / parts.columns()]] * part : std::abs(part);
  }
  if (!options.rows) return explanation;
  explanation.predictions = std::move(predictions);
  explanation.baselines = Map(classes, [&](std::size_t c) { return shapley.Baseline(c); });
  explanation.contributions.assign(parts.cells().begin(), parts.cells().end());
  return explanation;
}

// Spreads would take time, and are not explained.
Outputs OutputsFor(Task task) {
  return task == Task::kRegress ? Outputs::kLabels : Outputs::kProbabilities;
}

}  // namespace

Explanation Explain(const Model& model, const Table& rows, const ExplainOptions& options,
                    const Runtime& runtime) {
  const auto predict = [&](const Table& table, const Context& context) {
    return model.Predict(table, context.Silent(), OutputsFor(model.task()));
  };
  return ExplainFunction(model.schema(), predict, rows, options, Context(runtime));
}

Explanation Explain(const Pool& pool, const Table& rows, const ExplainOptions& options,
                    const Runtime& runtime) {
  Runtime choosing = runtime;
  choosing.progress = nullptr;
  const Blend blend = pool.Choose(rows, options.blend, choosing);
  const PoolInfo info = pool.Info(choosing);
  for (const MemberInfo& member : info.models) {
    if (member.kind == ModelKind::kExternal &&
        std::ranges::contains(blend.shares(), member.name, &Blend::Share::name))
      Fail<OptionError>("{} is another tool's model, which cannot be explained here",
                        Quoted(member.name));
  }
  const auto predict = [&](const Table& table, const Context& context) {
    return blend.Predict(table, {}, context.Silent(), OutputsFor(TaskOf(info.label_type)));
  };
  return ExplainFunction(blend.schema(), predict, rows, options, Context(runtime));
}

}  // namespace poolwise
