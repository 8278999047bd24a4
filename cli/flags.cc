#include "flags.h"

#include <fmt/format.h>

namespace poolwise::cli {
namespace {

// LEARNER.PARAMETER=V1,V2,...
void AddToGrid(const std::string& text, TrainOptions& options) {
  const std::size_t dot = text.find('.');
  const std::size_t equals = text.find('=');
  bool valid = dot < equals && equals != std::string::npos;
  if (valid) {
    std::vector<double>& values =
        options.grids[text.substr(0, dot)][text.substr(dot + 1, equals - dot - 1)];
    for (const std::string& word : CLI::detail::split(text.substr(equals + 1), ',')) {
      valid = valid && CLI::detail::lexical_cast(word, values.emplace_back());
    }
  }
  if (!valid)
    throw OptionError(fmt::format("--grid is \"{}\"; write it as in svm.C=1,10,100", text));
}

void AddClassWeight(const std::string& text, TrainOptions& options) {
  const std::size_t equals = text.rfind('=');
  if (equals == std::string::npos ||
      !CLI::detail::lexical_cast(text.substr(equals + 1),
                                 options.class_weights[text.substr(0, equals)])) {
    throw OptionError(fmt::format("--class-weight is \"{}\"; write it as in fraud=10", text));
  }
}

char OneLetter(const std::string& flag, const std::string& text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  if (text.size() != 1)
    throw OptionError(fmt::format("{} is \"{}\"; give one character", flag, text));
  return text.front();
}

}  // namespace

// CLI11 runs callbacks in the order that options were added, so this comes before the other groups.
Flags& Flags::Preset() {
  return Choice(
      "--preset", {"paper"},
      [&a = *arguments_](std::size_t) {
        a.train = TrainOptions::Paper();
        a.pool = PoolOptions::Paper();
        a.combine = Combine::kBest;
      },
      "The settings of the two papers");
}

Flags& Flags::Target(const std::string& help) {
  return Value("--target COL", arguments_->roles.target, help + ", by name or 1-based position");
}

Flags& Flags::Training() {
  group_ = "Training";
  TrainOptions& train = arguments_->train;
  return Choice<Method>("--method", train.method, "How the learners combine (auto)")
      .List("--learners LIST", train.learners,
            "Of svm, linear_svm, knn, tree, lda, logistic, mlp, extra_trees, boosting")
      .Value("--meta svm|mlp|tree", train.meta, "ODOAO's meta-classifier (svm)")
      .Value<std::vector<std::string>>(
          "--grid SPEC",
          [&train](const std::vector<std::string>& specs) {
            for (const std::string& spec : specs) AddToGrid(spec, train);
          },
          "Values to try, as in svm.C=1,10; may be repeated")
      .Value("--trees N", train.trees, "Extra trees in an auto model (200)")
      .Switch("--tune-per-pair", train.tune_per_pair, "Choose settings for each class pair")
      .Value("--tuning-folds N", train.folds, "Folds for tuning and stacking (5)")
      .Value("--groups COL", arguments_->roles.groups,
             "Rows of one group stay on one side of every split")
      .Value("--weights COL", arguments_->roles.weights, "Each row's weight")
      .Switch("--balanced", train.balance_classes, "Give every class the same total weight")
      .Value<std::vector<std::string>>(
          "--class-weight CLASS=W",
          [&train](const std::vector<std::string>& specs) {
            for (const std::string& spec : specs) AddClassWeight(spec, train);
          },
          "Multiply a class's weight in training; may be repeated")
      .Switch("--no-standardize", train.standardize, "Give the learners the columns unscaled",
              false)
      .Value("--time-limit SECONDS", train.time_limit_seconds,
             "Return the best model so far (auto only)");
}

Flags& Flags::Kernels() {
  group_ = "Kernel";
  const Flags self = *this;
  return Choice(
             "--kernel", {kNames<Kernel::Type>.begin(), kNames<Kernel::Type>.end() - 1},
             [self](std::size_t i) { self.kernel().type = static_cast<Kernel::Type>(i); },
             "(gaussian)")
      .Value<double>(
          "--gamma G", [self](double gamma) { self.kernel().gamma = gamma; },
          "One fixed width, as in exp(-G |x - y|^2)")
      .Switch(
          "--one-width", [self] { self.kernel().three_widths = false; },
          "Only the median width, not three")
      .Value<int>(
          "--degree P", [self](int degree) { self.kernel().degree = degree; },
          "Of the polynomial kernel (2)")
      .Value<double>(
          "--offset C", [self](double offset) { self.kernel().offset = offset; },
          "Of the polynomial kernel (1)")
      .Choice(
          "--scale", {"standard", "none"},
          [&pool = arguments_->pool](std::size_t i) { pool.standardize = i == 0; },
          "Column scaling (standard)");
}

Flags& Flags::Fingerprints() {
  Kernels();
  group_ = "Fingerprint";
  PoolOptions& pool = arguments_->pool;
  return Choice<Sampling>("--fingerprint", pool.sampling, "How its rows are chosen (herded)")
      .Value("--size N", pool.fingerprint_size, "Its rows, or a share below 1 (100)")
      .Switch(
          "--weigh-columns", [&pool] { pool.weigh_columns = true; },
          "Discount columns that tell no models or classes apart")
      .Switch(
          "--no-size-correction", [&pool] { pool.size_correction = false; },
          "Report the plain biased MMD^2");
}

Flags& Flags::Reading() {
  group_ = "Reading";
  ReadOptions& read = arguments_->read;
  return List("--ignore COLS", arguments_->roles.ignore, "Columns to leave out")
      .List("--include COLS", arguments_->roles.include,
            "Columns to use though they look like ids or dates")
      .List("--categorical COLS", read.categorical, "Columns to read as categories")
      .Value("--missing TEXT", read.missing,
             "A further spelling of a missing cell; may be repeated")
      .Value<std::string>(
          "--delimiter CHAR",
          [&read](const std::string& text) { read.delimiter = OneLetter("--delimiter", text); },
          "A character, tab or space")
      .Value<std::string>(
          "--decimal CHAR",
          [&read](const std::string& text) { read.decimal = OneLetter("--decimal", text); },
          "The decimal mark")
      .Switch(
          "--header", [&read] { read.header = true; }, "The first row names the columns")
      .Switch(
          "--no-header", [&read] { read.header = false; }, "The first row is data")
      .Value("--encoding NAME", read.encoding, "As iconv names it (UTF-8)");
}

Flags& Flags::Predicting() {
  return Switch("--proba", arguments_->probabilities, "Add each class's probability")
      .List("--keep COLS", arguments_->keep, "Copy these columns to the output")
      .Value("-o,--output FILE", arguments_->output, "Write here, not to standard output");
}

Flags& Flags::General(bool report) {
  group_ = "General";
  if (report) Value("--report FILE.html", arguments_->report, "Also write a page");
  return Switch("--json", arguments_->json, "Write JSON")
      .Value("--seed N", arguments_->train.seed, "One seed gives one result (0)")
      .Value("--threads N", arguments_->threads, "(all cores)")
      .Switch("-q,--quiet", arguments_->quiet, "No notices and no progress bar");
}

}  // namespace poolwise::cli
