// Runs the commands `rank` and `predict`.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

// Unused columns are skipped anyway, and a stored feature cannot be.
ReadOptions OptionsFor(const Arguments& arguments, const Schema& schema) {
  const std::set ignored(arguments.roles.ignore.begin(), arguments.roles.ignore.end());
  for (const Schema::Field& field : schema.fields) {
    if (!ignored.contains(field.name)) continue;
    throw OptionError(fmt::format("{} uses the column \"{}\", so it cannot be ignored",
                                  arguments.store, field.name));
  }
  return BatchOptions(arguments, schema);
}

// Only the scores that use labels need the whole batch in memory.
Batch ReadBatch(const Arguments& arguments, const Pool& pool, Score score, Console& console) {
  const std::optional<Schema> schema = pool.schema(console.Step());
  if (!schema) throw DataError(arguments.store + " has no members; add one first.");
  const bool labelled = score == Score::kJoint || score == Score::kAccuracy;
  if (labelled && arguments.roles.target.empty())
    throw OptionError("this --score needs the batch's labels; name their column with --target");
  TableReader reader(arguments.data, OptionsFor(arguments, *schema), console.Step());
  if (!labelled) return Batch(reader);
  const Table table = reader.ReadAll();
  return {table, table.at(arguments.roles.target)};
}

void FailIfNovel(const Arguments& arguments, const Novelty& novelty) {
  if (arguments.fail_on_novel && novelty.alarm())
    throw DataError(fmt::format("{}: {}.", arguments.data, novelty.Reason()));
}

// Writes predictions a block at a time, and says once what had to be filled in.
class Writer {
 public:
  Writer(const Arguments& arguments, Console& console)
      : arguments_(arguments),
        console_(console),
        output_(arguments.output, console),
        format_({arguments.json, arguments.probabilities}) {}

  using Predictor = std::function<Predictions(const Table&, Outputs)>;

  // A block of short rows may hold a million, each of which gets a probability for every class.
  void Write(const Table& block, std::size_t classes, const Predictor& predict) {
    constexpr std::size_t kMaxProbabilities = std::size_t{1} << 21U;
    const bool probabilities = arguments_.probabilities;
    const std::size_t step = probabilities ? kMaxProbabilities / (classes + 1) + 1 : block.rows();
    for (std::size_t begin = 0; begin < block.rows(); begin += step) {
      const Table rows = block.Slice(begin, std::min(block.rows(), begin + step));
      const Predictions predictions =
          predict(rows, probabilities ? Outputs::kProbabilities : Outputs::kLabels);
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

std::string DescribeShares(const Blend& blend) {
  constexpr std::size_t kMaxNamed = 6;
  std::vector<std::string> words;
  for (const Blend::Share& share :
       std::span(blend.shares()).first(std::min(blend.shares().size(), kMaxNamed))) {
    words.push_back(fmt::format("{} {:.0f}%",
                                share.name.empty() ? "the overall model" : '"' + share.name + '"',
                                100 * share.weight));
  }
  if (blend.shares().size() > kMaxNamed)
    words.push_back(fmt::format("{} more", blend.shares().size() - kMaxNamed));
  return fmt::format("predicted with {}", fmt::join(words, ", "));
}

}  // namespace

ReadOptions BatchOptions(const Arguments& arguments, std::optional<Schema> schema) {
  ReadOptions options = arguments.read;
  options.schema = std::move(schema);
  options.verbatim = arguments.keep;
  if (!arguments.roles.target.empty()) options.categorical.push_back(arguments.roles.target);
  return options;
}

void RunRank(const Arguments& arguments, Console& console) {
  const Pool pool = OpenPool(arguments.store, console);
  RankOptions options = arguments.rank;
  options.seed = arguments.train.seed;
  const Batch batch = ReadBatch(arguments, pool, options.score, console);
  const Ranking ranking = pool.Rank(batch, options, console.Step("ranking"));
  const Diagnosis diagnosis = ranking.diagnose(console.Step("checking"));
  console.Show(Describe(ranking, diagnosis, arguments.explain));
  FailIfNovel(arguments, diagnosis.novelty);
  if (diagnosis.novelty.alarm()) console.Warn(diagnosis.novelty.Reason());
}

void RunPredict(const Arguments& arguments, Console& console) {
  Writer writer(arguments, console);
  const Runtime quiet{.threads = arguments.threads, .cancelled = Console::Interrupted};
  if (Pool::Recognizes(arguments.store)) {
    const Pool pool = OpenPool(arguments.store, console);
    const Batch batch = ReadBatch(arguments, pool, arguments.blend.score, console);
    const Blend blend = pool.Choose(batch, arguments.blend, console.Step("ranking"));
    FailIfNovel(arguments, blend.novelty());
    const Runtime step = console.Step("predicting");
    double done = 0;
    batch.ForEachBlock([&](const Table& block) {
      writer.Write(block, blend.classes().size(), [&](const Table& rows, Outputs outputs) {
        return blend.Predict(rows, {}, quiet, outputs);
      });
      if (step.progress)
        step.progress((done += static_cast<double>(block.rows())) /
                      static_cast<double>(batch.rows()));
    });
    console.Notice(DescribeShares(blend));
    if (blend.novelty().alarm())
      console.Warn(blend.novelty().Reason() + ", so the predictions may be poor");
  } else {
    const Model model = Model::Load(arguments.store);
    if (arguments.fail_on_novel)
      throw OptionError("--fail-on-novel needs a pool; a model keeps no fingerprint");
    TableReader reader(arguments.data, OptionsFor(arguments, model.schema()), console.Step());
    while (const std::optional<Table> block = reader.Next()) {
      writer.Write(*block, model.classes().size(), [&](const Table& rows, Outputs outputs) {
        return model.Predict(rows, quiet, outputs);
      });
    }
  }
  writer.Finish();
}

}  // namespace poolwise::cli
