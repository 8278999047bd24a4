// rank and predict.
#include <fmt/format.h>

#include <algorithm>

#include "commands.h"
#include "poolwise/error.h"

namespace poolwise::cli {
namespace {

// Unused columns are skipped anyway, and a stored feature cannot be.
ReadOptions OptionsFor(const Arguments& arguments, const Schema& schema) {
  for (const Schema::Field& field : schema.fields) {
    if (std::ranges::count(arguments.roles.ignore, field.name) == 0) continue;
    throw OptionError(fmt::format("{} uses the column \"{}\", so it cannot be ignored",
                                  arguments.store, field.name));
  }
  return BatchOptions(arguments, schema);
}

// Only the scores that use labels need the whole batch in memory.
Batch ReadBatch(const Arguments& arguments, const Pool& pool, Console& console) {
  if (!pool.schema()) throw DataError(arguments.store + " has no members; add one first.");
  const bool labelled =
      arguments.rank.score == Score::kJoint || arguments.rank.score == Score::kAccuracy;
  if (labelled && arguments.roles.target.empty())
    throw OptionError("this --score needs the batch's labels; name their column with --target");
  TableReader reader(arguments.data, OptionsFor(arguments, *pool.schema()), console.Step());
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

  void Write(const Table& block, const Predictions& predictions) {
    output_.Write(format_.Format(predictions, KeptColumns(arguments_, block)));
    filled_.missing += predictions.filled.missing;
    filled_.unseen += predictions.filled.unseen;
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
  constexpr std::size_t kMostNamed = 6;
  std::vector<std::string> words;
  for (const Blend::Share& share :
       std::span(blend.shares()).first(std::min(blend.shares().size(), kMostNamed))) {
    words.push_back(fmt::format("{} {:.0f}%",
                                share.name.empty() ? "the overall model" : '"' + share.name + '"',
                                100 * share.weight));
  }
  if (blend.shares().size() > kMostNamed)
    words.push_back(fmt::format("{} more", blend.shares().size() - kMostNamed));
  return fmt::format("predicted with {}", fmt::join(words, ", "));
}

}  // namespace

ReadOptions BatchOptions(const Arguments& arguments, std::optional<Schema> schema) {
  ReadOptions options = arguments.read;
  options.schema = std::move(schema);
  options.categorical.insert(options.categorical.end(), arguments.keep.begin(),
                             arguments.keep.end());
  if (!arguments.roles.target.empty()) options.categorical.push_back(arguments.roles.target);
  return options;
}

std::vector<Column> KeptColumns(const Arguments& arguments, const Table& table) {
  std::vector<Column> kept;
  kept.reserve(arguments.keep.size());
  for (const std::string& name : arguments.keep) kept.push_back(table.at(name));
  return kept;
}

void RunRank(const Arguments& arguments, Console& console) {
  const Pool pool = OpenPool(arguments.store);
  RankOptions options = arguments.rank;
  options.seed = arguments.train.seed;
  const Batch batch = ReadBatch(arguments, pool, console);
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
    const Pool pool = OpenPool(arguments.store);
    const Batch batch = ReadBatch(arguments, pool, console);
    const Blend blend =
        pool.Choose(batch, {arguments.combine, arguments.rank.score, arguments.rank.top},
                    console.Step("ranking"));
    FailIfNovel(arguments, blend.novelty());
    const Runtime step = console.Step("predicting");
    double done = 0;
    batch.ForEachBlock([&](const Table& block) {
      writer.Write(block, blend.Predict(block, {}, quiet));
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
    while (const std::optional<Table> block = reader.Next())
      writer.Write(*block, model.Predict(*block, quiet));
  }
  writer.Finish();
}

}  // namespace poolwise::cli
