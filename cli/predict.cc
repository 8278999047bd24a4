// Runs the commands `rank` and `predict`.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "commands.h"
#include "poolwise/error.h"
#include "poolwise/types.h"

namespace poolwise::cli {
namespace {

// Unused columns are skipped anyway, and a stored feature cannot be.
ReadOptions OptionsFor(const Arguments& arguments, const Schema& schema, std::optional<Task> task) {
  if (arguments.probabilities && task == Task::kRegress)
    throw OptionError("a regression has no probabilities; --coverage gives an interval");
  const std::set ignored(arguments.roles.ignore.begin(), arguments.roles.ignore.end());
  for (const Schema::Field& field : schema.fields) {
    if (!ignored.contains(field.name)) continue;
    throw OptionError(fmt::format("{} uses the column \"{}\", so it cannot be ignored",
                                  arguments.store, field.name));
  }
  return BatchOptions(arguments, schema, task);
}

bool NeedsLabels(const Arguments& arguments, Score score) {
  const bool labelled = score == Score::kJoint || score == Score::kAccuracy;
  if (labelled && arguments.roles.target.empty())
    throw OptionError("this --score needs the batch's labels; name their column with --target");
  return labelled;
}

ReadOptions OptionsFor(const Arguments& arguments, const Pool& pool, Console& console) {
  return OptionsFor(arguments, SchemaOf(arguments, pool, console), pool.task(console.Step()));
}

// Only the scores that use labels need the whole batch in memory.
Batch ReadBatch(const Arguments& arguments, const Pool& pool, Score score, Console& console) {
  const ReadOptions options = OptionsFor(arguments, pool, console);
  const bool labelled = NeedsLabels(arguments, score);
  TableReader reader(arguments.data, options, console.Step());
  if (!labelled) return Batch(reader);
  const Table table = reader.ReadAll();
  return {table, table.at(arguments.roles.target)};
}

std::string AlarmOf(const Novelty& novelty) { return novelty.alarm() ? novelty.Reason() : ""; }

// Writes predictions a block at a time, and says once what had to be filled in.
class Writer {
 public:
  Writer(const Arguments& arguments, Console& console)
      : arguments_(arguments),
        console_(console),
        output_(arguments.output, console),
        format_({arguments.json, arguments.probabilities}) {}

  // It is given some of the block's rows, and the place of the first.
  using Predictor = std::function<Predictions(const Table&, std::size_t, Outputs)>;

  // A block of short rows may hold a million, each of which gets a probability for every class.
  void Write(const Table& block, std::size_t classes, const Predictor& predict) {
    constexpr std::size_t kMaxProbabilities = std::size_t{1} << 21U;
    const bool probabilities = arguments_.probabilities;
    const std::size_t step = probabilities || arguments_.blend.decision.coverage
                                 ? kMaxProbabilities / (classes + 1) + 1
                                 : block.rows();
    for (std::size_t begin = 0; begin < block.rows(); begin += step) {
      const Table rows = block.Slice(begin, std::min(block.rows(), begin + step));
      const Predictions predictions =
          predict(rows, begin, probabilities ? Outputs::kProbabilities : Outputs::kLabels);
      output_.Write(format_.Format(predictions, rows.verbatim()));
      filled_.Add(predictions.filled);
    }
  }
  void Finish() {
    output_.Finish();
    for (const std::string& notice : filled_.Notices()) console_.Notice(notice);
  }

 private:
  const Arguments& arguments_;
  Console& console_;
  Output output_;
  PredictionWriter format_;
  FilledCells filled_;
};

Runtime Quiet(const Arguments& arguments) {
  return {.threads = arguments.threads, .cancelled = Console::Interrupted};
}

void Conclude(const Report& report, const std::string& alarm, Console& console) {
  console.Notice(report.Conclusion());
  if (!alarm.empty()) console.Warn(alarm + ", so the predictions may be poor");
}

void PredictOneBatch(const Arguments& arguments, const Pool& pool, Writer& writer,
                     Console& console) {
  const Batch batch = ReadBatch(arguments, pool, arguments.blend.score, console);
  const Blend blend = pool.Choose(batch, arguments.blend, console.Step("ranking"));
  FailIfNovel(arguments, AlarmOf(blend.novelty()));
  const Runtime step = console.Step("predicting");
  double done = 0;
  batch.ForEachBlock([&](const Table& block) {
    writer.Write(block, blend.classes().size(),
                 [&](const Table& rows, std::size_t, Outputs outputs) {
                   return blend.Predict(rows, {}, Quiet(arguments), outputs);
                 });
    if (step.progress)
      step.progress((done += static_cast<double>(block.rows())) /
                    static_cast<double>(batch.rows()));
  });
  Conclude(Describe(blend), AlarmOf(blend.novelty()), console);
}

void PredictGroups(const Arguments& arguments, const Pool& pool, Writer& writer, Console& console) {
  const bool labelled = NeedsLabels(arguments, arguments.blend.score);
  auto [table, columns] = ReadWhole(arguments, pool, console);
  if (!labelled) columns.labels.reset();
  const GroupedPredictions grouped =
      pool.PredictBy(table, columns, arguments.blend, console.Step("predicting"),
                     arguments.probabilities ? Outputs::kProbabilities : Outputs::kLabels);
  FailIfNovel(arguments, grouped.Alarm());
  const Predictions& all = grouped.predictions;
  writer.Write(table, all.classes.size(), [&](const Table& rows, std::size_t first, Outputs) {
    return all.Slice(first, first + rows.rows());
  });
  if (!arguments.report.empty()) {
    console.WritePage(Describe(all, pool.Assess(table, {.by = columns.by, .labels = columns.labels},
                                                arguments.blend, Quiet(arguments))));
  }
  Conclude(Describe(grouped), grouped.Alarm(), console);
}

void PredictWithModel(const Arguments& arguments, Writer& writer, Console& console) {
  const Model model = Model::Load(arguments.store);
  if (arguments.fail_on_novel)
    throw OptionError("--fail-on-novel needs a pool; a model keeps no fingerprint");
  if (!arguments.roles.domains.empty())
    throw OptionError("--by needs a pool; a model predicts each row by itself");
  if (!arguments.known.empty())
    throw OptionError("--known needs a pool; a model predicts each row by itself");
  Predictions all{.classes = model.classes(),
                  .label_type = model.label_type()};  // Only a page needs the labels kept.
  TableReader reader(arguments.data, OptionsFor(arguments, model.schema(), model.task()),
                     console.Step());
  while (const std::optional<Table> block = reader.Next()) {
    writer.Write(
        *block, model.classes().size(), [&](const Table& rows, std::size_t, Outputs outputs) {
          Predictions own = model.Decide(rows, arguments.blend.decision, Quiet(arguments), outputs);
          if (arguments.report.empty()) return own;
          all.labels.append_range(own.labels);
          all.values.append_range(own.values);
          return own;
        });
  }
  console.WritePage(Describe(all, {}));
}

}  // namespace

Schema SchemaOf(const Arguments& arguments, const Pool& pool, Console& console) {
  std::optional<Schema> schema = pool.schema(console.Step());
  if (!schema) throw DataError(arguments.store + " has no members; add one first.");
  return std::move(*schema);
}

ReadOptions BatchOptions(const Arguments& arguments, std::optional<Schema> schema,
                         std::optional<Task> task) {
  ReadOptions options = arguments.read;
  options.schema = std::move(schema);
  options.verbatim = arguments.keep;
  for (const std::string& name : {arguments.roles.target, arguments.known, arguments.given}) {
    if (!name.empty())
      (task == Task::kRegress ? options.numeric : options.categorical).push_back(name);
  }
  return options;
}

std::pair<Table, BatchColumns> ReadWhole(const Arguments& arguments, const Pool& pool,
                                         Console& console, bool all_verbatim) {
  const DomainColumn by(arguments.roles.domains);
  ReadOptions options = OptionsFor(arguments, pool, console);
  options.all_verbatim = all_verbatim;
  if (!by.name.empty()) options.categorical.push_back(by.name);
  const Table table = ReadTable(arguments.data, options, console.Step());
  const auto column = [&](const std::string& name) {
    return name.empty() ? std::nullopt : std::optional(table.at(name));
  };
  return {table,
          {.by = by.name.empty() ? std::nullopt : std::optional(by.Domains(table.at(by.name))),
           .labels = column(arguments.roles.target),
           .known = column(arguments.known),
           .given = column(arguments.given)}};
}

void FailIfNovel(const Arguments& arguments, const std::string& alarm) {
  if (arguments.fail_on_novel && !alarm.empty())
    throw DataError(fmt::format("{}: {}.", arguments.data, alarm));
}

void RunRank(const Arguments& arguments, Console& console) {
  const Pool pool = OpenPool(arguments.store, console);
  RankOptions options = arguments.rank;
  options.seed = arguments.train.seed;
  const Batch batch = ReadBatch(arguments, pool, options.score, console);
  const Ranking ranking = pool.Rank(batch, options, console.Step("ranking"));
  const Diagnosis diagnosis = ranking.diagnose(console.Step("checking"));
  console.Show(Describe(ranking, diagnosis, arguments.explain));
  FailIfNovel(arguments, AlarmOf(diagnosis.novelty));
  if (diagnosis.novelty.alarm()) console.Warn(diagnosis.novelty.Reason());
}

void RunPredict(const Arguments& arguments, Console& console) {
  Writer writer(arguments, console);
  if (!Pool::Recognizes(arguments.store)) {
    PredictWithModel(arguments, writer, console);
  } else if (arguments.roles.domains.empty() && arguments.known.empty() &&
             arguments.report.empty()) {
    PredictOneBatch(arguments, OpenPool(arguments.store, console), writer, console);
  } else {
    PredictGroups(arguments, OpenPool(arguments.store, console), writer, console);
  }
  writer.Finish();
}

}  // namespace poolwise::cli
