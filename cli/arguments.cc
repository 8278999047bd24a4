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
      .Value("-o,--output MODEL", a.output, "The model file to write")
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
      .Value("--folds N", a.evaluate.folds, "Outer folds (5)")
      .Switch("--compare", a.evaluate.compare, "Score every method")
      .Preset()
      .Training()
      .Reading()
      .General(true);
  Define(app, a, "backtest", RunBacktest, "Find out whether a pool helps on your own history",
         "backtest history.csv --target gas --by month --scheme past")
      .Path("DATA", a.data, "The table")
      .Target("The labels")
      .Required()
      .Value("--by COL", a.roles.domains, "The domains")
      .Required()
      .Choice<Scheme>("--scheme", a.backtest.scheme,
                      "Predict a domain with all models, the others' or the earlier ones' (within)")
      .Value("--batch N", a.backtest.batch_rows, "Rows in a batch (100)")
      .Value("--max-rows N", a.backtest.most_training_rows,
             "Train on at most this many rows of a domain")
      .Value("--skew A", a.backtest.class_skew,
             "Redraw batches with class shares from Dirichlet(A)")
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
      .Value("--name NAME", a.name, "Add one member")
      .Value("--by COL", a.roles.domains, "Add a member for each value")
      .Value("--model FILE", a.model, "Store this model and train none")
      .Value("--uri TEXT", a.add.uri, "Record where another tool's model lives and train none")
      .Switch(
          "--no-model", [&a] { a.add.source = AddOptions::Source::kNone; },
          "Store a fingerprint only")
      .Switch("--no-overall", a.add.overall, "With --by, train no further model on all the rows",
              false)
      .Switch("--no-rows", a.add.no_rows, "Store no training row (linear and polynomial kernels)")
      .Switch("--replace", a.add.replace, "Replace members of the same name")
      .Preset()
      .Training()
      .Fingerprints()
      .Reading()
      .General();
  define("list", RunPoolList, "List the members", "").General(true);
  define("remove", RunPoolRemove, "Remove members and erase their rows", " march april")
      .Paths("NAME", "The members")
      .General();
  define("export", RunPoolExport, "Write a member's model to a file", " march -o march.model")
      .Path("NAME", a.name, "The member")
      .Value("-o,--output MODEL", a.output, "The model file to write")
      .Required()
      .General();
  define("merge", RunPoolMerge, "Copy other pools' members into this one", " north.pool south.pool")
      .Paths("OTHER", "The pools to copy from")
      .Switch("--replace", a.add.replace, "Replace members of the same name")
      .General();
  define("index", RunPoolIndex, "Do now what the first query after a change would", "").General();
  define("pin", RunPoolPin, "Freeze the scaling, so that scores stay comparable", "")
      .Switch("--off", a.unpin, "Let it follow the members again")
      .General();
}

void DefineQueries(CLI::App& app, Arguments& a) {
  const char* fail_help = "Exit with 1 if the batch is unlike anything in the pool";
  Define(app, a, "rank", RunRank, "Rank a pool's models for a batch",
         "rank sensors.pool today.csv --top 5 --explain")
      .Path("POOL", a.store, "The pool file")
      .Path("BATCH", a.data, "The rows, or - for standard input")
      .Value("--top K", a.rank.top, "Only the best K")
      .Choice<Score>("--score", a.rank.score, "joint and accuracy need --target (mmd)")
      .Target("The batch's labels")
      .Choice<Estimator>("--estimator", a.rank.estimator, "(biased)")
      .Value("--ifgt ERROR", a.rank.ifgt_error, "Use the fast Gauss transform, within this error")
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
      .Choice<Combine>("--combine", a.combine, "How a pool's models are weighted (blend)")
      .Choice<Score>("--score", a.rank.score, "What best, softmax and rank go by (mmd)")
      .Target("The batch's labels, for those scores")
      .Value("--top K", a.rank.top, "Use at most K members")
      .Switch("--fail-on-novel", a.fail_on_novel, fail_help)
      .Reading()
      .General();
  Define(app, a, "stream", RunStream, "Predict rows as they arrive",
         "stream sensors.pool readings.csv --events events.jsonl")
      .Path("POOL", a.store, "The pool file")
      .Path("DATA", a.data, "The rows (standard input)", false)
      .Value("--window N", a.stream.window, "The rows that choose the models (100)")
      .Value("--patience N", a.stream.patience,
             "Rows that a challenger must lead for (40% of the window)")
      .Switch("--route-only", a.stream.route_only, "Report the model but run none")
      .Target("The labels, which may be empty")
      .Switch("--learn", a.stream.learn, "Add a model when nothing fits the labels")
      .Value("--label-delay N", a.stream.label_delay, "Use each label only N rows later")
      .Value("--max-models N", a.stream.most_learned, "The most learned models to keep (20)")
      .List("--learners LIST", a.stream.train.learners, "For learned models (lda, extra_trees)")
      .Value("--trees N", a.stream.train.trees, "Extra trees in each of them (32)")
      .Value("--events FILE", a.events, "Write events as JSON Lines")
      .Value("--checkpoint FILE", a.checkpoint,
             "Resume from here if it exists, and keep it up to date")
      .Predicting()
      .Reading()
      .General(true);
  Define(app, a, "mmd", RunMmd, "Measure how far apart two tables are",
         "mmd march.csv april.csv --test")
      .Path("A", a.data, "The first table")
      .Path("B", a.store, "The second, which needs the first's columns")
      .Choice<Estimator>("--estimator", a.rank.estimator, "(biased)")
      .Switch("--test", a.test, "Add a permutation test's p-value")
      .Value("--permutations N", a.permutation.permutations, "(999)")
      .Value<std::string>(
          "--block N|auto",
          [&a](const std::string& text) {
            a.permutation.block = 0;
            if (text != "auto" && (!CLI::detail::lexical_cast(text, a.permutation.block) ||
                                   a.permutation.block == 0)) {
              throw OptionError("--block is \"" + text + "\"; give a number of rows, or auto");
            }
          },
          "Permute runs of rows, as ordered rows need")
      .Preset()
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
  CLI::App app("Trains classifiers, keeps them in a pool, and picks those that fit unlabeled rows.",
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
