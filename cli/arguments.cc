// Each command with its help, its example and its flags.
#include "arguments.h"

#include <iostream>

#include "commands.h"
#include "flags.h"

namespace poolwise::cli {
namespace {

Flags Define(CLI::App& parent, Arguments& a, const std::string& name, Command command,
             const std::string& help, const std::string& example) {
  CLI::App* app = parent.add_subcommand(name, help);
  app->footer("Example:\n  poolwise " + example)->callback([&a, command] { a.command = command; });
  return {*app, a};
}

void DefineTraining(CLI::App& app, Arguments& a) {
  Define(app, a, "train", RunTrain, "Train a model on a labelled table",
         "train history.csv --target gas -o gas.model")
      .Path("DATA", a.data, "The table, or - for standard input")
      .Target("The labels")
      .Required()
      .Text("-o,--output MODEL", a.output, "The model file to write")
      .Required()
      .Preset()
      .Training()
      .Reading()
      .General(true);
  Define(app, a, "evaluate", RunEvaluate, "Cross-validate the whole of training",
         "evaluate history.csv --target gas --compare")
      .Path("DATA", a.data, "The table")
      .Target("The labels")
      .Required()
      .Declared(a.evaluate)
      .Preset()
      .Training()
      .Reading()
      .General(true);
  Define(app, a, "backtest", RunBacktest, "Find out whether a pool helps on your own history",
         "backtest history.csv --target gas --by month")
      .Path("DATA", a.data, "The table")
      .Target("The labels")
      .Required()
      .By("The domains")
      .Required()
      .Declared(a.backtest)
      .Preset()
      .Training()
      .Fingerprints()
      .Reading()
      .General(true);
}

void DefinePool(CLI::App& app, Arguments& a) {
  CLI::App& pool = *app.add_subcommand("pool", "Add to, list and change a pool");
  pool.require_subcommand(1)->footer(
      "Example:\n  poolwise pool add sensors.pool history.csv --target gas --by month");
  const auto define = [&](const std::string& name, Command command, const std::string& help,
                          const std::string& example) {
    return Define(pool, a, name, command, help, "pool " + name + " sensors.pool" + example)
        .Path("POOL", a.store, "The pool file");
  };
  define("add", RunPoolAdd, "Add members, making the pool if need be",
         " history.csv --target gas --by month")
      .Path("DATA", a.data, "Their training rows")
      .Target("The labels; without them only a fingerprint is stored")
      .Text("--name NAME", a.name, "Add one member")
      .By("Add a member for each value")
      .Text("--model FILE", a.model, "Store this model and train none")
      .Switch("--no-model", a.no_model, "Store a fingerprint only")
      .Declared(a.add)
      .Preset()
      .Training()
      .Fingerprints()
      .Reading()
      .General();
  define("list", RunPoolList, "List the members", "").General(true);
  define("remove", RunPoolRemove, "Remove members and erase their rows", " march april")
      .Paths("NAME", "The members")
      .Declared(a.add, {"fit"})
      .General();
  define("export", RunPoolExport, "Write a member's model to a file", " march -o march.model")
      .Path("NAME", a.name, "The member")
      .Text("-o,--output MODEL", a.output, "The model file to write")
      .Required()
      .General();
  define("merge", RunPoolMerge, "Copy other pools' members into this one", " north.pool south.pool")
      .Paths("OTHER", "The pools to copy from")
      .Declared(a.add, {"replace", "fit"})
      .General();
  define("fit", RunPoolFit, "Train the overall model, and learn how to adapt to a batch", "")
      .Declared(a.add, {"overall", "order"})
      .General(true);
  define("index", RunPoolIndex, "Do now what the first query after a change would", "").General();
  define("pin", RunPoolPin, "Freeze the scaling, so that scores stay comparable", "")
      .Switch("--off", a.unpin, "Let it follow the members again")
      .General();
}

void DefineQueries(CLI::App& app, Arguments& a) {
  const char* fail_help = "Exit with 1 if the batch is unlike anything in the pool";
  const char* known_help = "Labels that are known, in a column that is empty for the other rows";
  Define(app, a, "rank", RunRank, "Rank a pool's models for a batch",
         "rank sensors.pool today.csv --top 5 --explain")
      .Path("POOL", a.store, "The pool file")
      .Path("BATCH", a.data, "The rows, or - for standard input")
      .Declared(a.rank)
      .Target("The batch's labels")
      .Switch("--explain", a.explain, "Name the columns that differ most from the best model's")
      .Switch("--fail-on-novel", a.fail_on_novel, fail_help)
      .Preset()
      .Reading()
      .General(true);
  Define(app, a, "predict", RunPredict, "Predict a batch with a model or a pool",
         "predict sensors.pool today.csv --proba --keep id")
      .Path("MODEL", a.store, "A model file or a pool file")
      .Path("BATCH", a.data, "The rows, or - for standard input")
      .Preset()
      .Predicting()
      .Declared(a.blend)
      .Declared(a.blend.decision)
      .By("Predict the rows of each value as a batch of their own")
      .Text("--known COL", a.known, known_help)
      .Target("The batch's labels, for those scores")
      .Switch("--fail-on-novel", a.fail_on_novel, fail_help)
      .Reading()
      .General(true);
  Define(app, a, "assess", RunAssess, "Say how far a pool's predictions for a batch can be trusted",
         "assess sensors.pool recent.csv --by day --target gas")
      .Path("POOL", a.store, "The pool file")
      .Path("BATCH", a.data, "The rows, or - for standard input")
      .By("Assess the rows of each value as a batch of their own")
      .Target("The labels, where they have arrived")
      .Text("--predictions COL", a.given, "Score these earlier predictions against the labels")
      .Declared(a.blend.decision, {"threshold", "positive"})
      .Declared(a.blend, {"adapt"})
      .Switch("--fail-on-novel", a.fail_on_novel, "Exit with 1 if a batch is foreign or broken")
      .Reading()
      .General(true);
  Define(app, a, "suggest", RunSuggest, "List the rows of a batch that are most worth labelling",
         "suggest sensors.pool today.csv -n 20 -o to_label.csv")
      .Path("POOL", a.store, "The pool file")
      .Path("BATCH", a.data, "The rows, or - for standard input")
      .Declared(a.suggest)
      .By("Choose from the rows of each value")
      .Text("--known COL", a.known, known_help)
      .Text("-o,--output FILE", a.output, "Write here, not to standard output")
      .Declared(a.blend, {"adapt"})
      .Reading()
      .General();
  Define(app, a, "explain", RunExplain, "Show which columns the predictions rest on",
         "explain sensors.pool today.csv --rows -o parts.csv")
      .Path("MODEL", a.store, "A model file or a pool file")
      .Path("DATA", a.data, "The rows, or - for standard input")
      .Declared(a.explanation)
      .Target("Judge each column by its part in these labels")
      .Text("--background FILE", a.background, "Compare the rows with these, not with each other")
      .List("--keep COLS", a.keep, "Copy these columns to the output of --rows")
      .Text("-o,--output FILE", a.output, "Write here, not to standard output")
      .Reading()
      .General(true);
  Define(app, a, "stream", RunStream, "Predict rows as they arrive",
         "stream sensors.pool readings.csv --events events.jsonl")
      .Path("POOL", a.store, "The pool file")
      .Path("DATA", a.data, "The rows (standard input)", false)
      .Target("The labels, which may be empty")
      .Declared(a.stream)
      .Tasks()
      .Preset({"fast"})
      .Declared(a.stream.train, {"learners", "trees"})
      .Text("--events FILE", a.events, "Write events as JSON Lines")
      .Text("--checkpoint FILE", a.checkpoint,
            "Resume from here if it exists, and keep it up to date")
      .Predicting()
      .Reading()
      .General(true);
  Define(app, a, "mmd", RunMmd, "Measure how far apart two tables are",
         "mmd march.csv april.csv --test")
      .Path("A", a.data, "The first table")
      .Path("B", a.store, "The second, which needs the first's columns")
      .Preset({"paper"})
      .Declared(a.mmd)
      .Switch("--test", a.test, "Add a permutation test's p-value")
      .Declared(a.permutation)
      .Kernels()
      .Reading()
      .General(true);
  Define(app, a, "inspect", RunInspect, "Describe a model, a pool, or how a table is read",
         "inspect history.csv")
      .Path("FILE", a.data, "A model, a pool or a table")
      .Target("A table's labels")
      .Reading()
      .General(true);
}

}  // namespace

std::optional<int> Parse(int argc, const char* const* argv, Arguments& arguments) {
  CLI::App app("Trains models, keeps them in a pool, and picks those that fit unlabeled rows.",
               "poolwise");
  app.set_version_flag("--version", "poolwise " + std::string(Version()) + " (" +
                                        std::string(InstructionSet()) + ")");
  app.footer(
      "Example:\n  poolwise pool add sensors.pool history.csv --target gas --by month\n  poolwise "
      "predict sensors.pool today.csv");
  app.get_formatter()->column_width(34);
  DefineTraining(app, arguments);
  DefinePool(app, arguments);
  DefineQueries(app, arguments);
  app.require_subcommand(0, 1);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& done) {
    return app.exit(done);
  } catch (const CLI::ParseError& error) {
    if (app.get_subcommands().empty() && argc > 1)
      throw OptionError(std::string(argv[1]) + " is not a command. See --help.");
    throw OptionError(std::string(error.what()) + "\nSee --help.");
  }
  if (arguments.command != nullptr) return std::nullopt;
  std::cerr << app.help();
  return 2;
}

}  // namespace poolwise::cli
