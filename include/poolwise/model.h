// Training a model of classes or of a number, and predicting with it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "poolwise/metric.h"
#include "poolwise/runtime.h"
#include "poolwise/table.h"

namespace poolwise {

enum class Method : std::uint8_t {
  kAuto,      // the pair learners and two tree ensembles, weighted by their out-of-fold predictions
  kOdoao,     // a meta-classifier on the label of every (pair, learner) classifier
  kDoao,      // for each class pair, the learner that validates best
  kVote,      // for each class pair, the majority of the learners
  kOvo,       // one learner for each class pair
  kOvr,       // one learner for each class against the rest
  kBoosting,  // gradient-boosted trees alone
};
template <>
inline constexpr std::array kNames<Method>{"auto", "odoao", "doao",    "vote",
                                           "ovo",  "ovr",   "boosting"};

// `Declare` describes the fields that have no comment of their own.
struct TrainOptions {
  // ODOAO as published: ten folds, and each pair tuned on the paper's grids.
  static TrainOptions Paper();
  // Boosted trees alone, which train and predict far faster than the default and need no tuning.
  static TrainOptions Fast();
  // Both throw OptionError. The second also refuses what the task has no use for.
  void Validate() const;
  void Validate(Task task) const;

  Method method = Method::kAuto;
  std::vector<std::string> learners;
  std::string meta = "svm";
  Grids grids;
  std::size_t trees = 200;
  bool paper_grids = false;  // Tune on the grids of the ODOAO paper.
  bool tune_per_pair = false;
  std::size_t folds = 5;
  bool balance_classes = false;
  ClassWeights class_weights;
  bool standardize = true;
  std::optional<double> time_limit_seconds;
  std::uint64_t seed = 0;  // One seed gives one model at any number of threads.
  std::optional<Metric> metric;
  std::string positive;

  std::vector<Option> Declare() {
    return {
        {method, {.name = "method", .help = "How the learners combine."}},
        {learners,
         {.name = "learners",
          .help = "Any of svm, linear_svm, knn, tree, lda, logistic and mlp, and for auto also "
                  "extra_trees and boosting. Unless given, ovo and ovr use svm, and the other "
                  "methods all but linear_svm. A regression has svm, knn, ridge, mlp, extra_trees "
                  "and boosting.",
          .value = "LIST"}},
        {meta, {.name = "meta", .help = "ODOAO's meta-classifier.", .choices = "svm|mlp|tree"}},
        {grids,
         {.name = "grid",
          .help = "The values to try for a learner's parameter, in place of its usual ones.",
          .field = "grids",
          .value = "LEARNER.NAME=V,...",
          .repeated = true}},
        {trees,
         {.name = "trees",
          .help = "The number of extra trees in a model.",
          .min = 1,
          .max = 10'000}},
        {tune_per_pair,
         {.name = "tune_per_pair",
          .help = "Choose a learner's settings for each pair of classes, and not one for all."}},
        {folds,
         {.name = "folds",
          .help = "The folds for tuning and stacking.",
          .flag = "--tuning-folds",
          .min = 2,
          .max = 100}},
        {balance_classes,
         {.name = "balanced",
          .help = "Give every class the same total weight in training.",
          .field = "balance_classes",
          .reach = OptionSpec::Reach::kCommandLine}},
        {class_weights,
         {.name = "class_weight",
          .help = "A factor on the weights of a class's rows. It acts on training, and not on "
                  "scores or fingerprints.",
          .field = "class_weights",
          .value = "CLASS=W",
          .repeated = true}},
        {standardize,
         {.name = "standardize",
          .help = "Standardise the columns for the learners.",
          .off_flag = "--no-standardize"}},
        {time_limit_seconds,
         {.name = "time_limit",
          .help = "The seconds after which auto or boosting returns its best model so far. The "
                  "model then depends on the machine's speed.",
          .field = "time_limit_seconds",
          .value = "SECONDS",
          .max = 1e8,
          .above_min = true}},
        {metric,
         {.name = "metric",
          .help =
              "What training and the predictions aim at, and reports lead with. Unless given, the "
              "likeliest class or the mean is predicted."}},
        {positive, kPositiveOption},
    };
  }
};

// What training chose.
struct TrainSummary {
  struct Member {
    std::string learner;
    std::string settings;  // empty if it has none, or they differ from pair to pair
    double weight = 1;     // zero for a member that auto dropped
  };
  // The learner that validated best on a pair of classes.
  struct Pair {
    std::string first;
    std::string second;  // empty for "the rest"
    std::string learner;
    std::string settings;
    // The winner's own score, so it ranks the pairs but flatters the model. Use `Evaluate`.
    double tuning_error = 0;
  };

  Method method = Method::kAuto;
  std::size_t rows = 0;
  // Training rows that can be read back from the model: support vectors and neighbours.
  std::size_t stored_rows = 0;
  std::vector<Member> members;
  std::vector<Pair> pairs;
  // What was subsampled, left out or stopped before it converged.
  std::vector<std::string> notes;
};

// The labels alone take no memory for each class, which matters in a long batch of many classes. In
// a regression the first gives only the values, and the second their spreads too.
enum class Outputs : std::uint8_t { kLabels, kProbabilities };
template <>
inline constexpr std::array kNames<Outputs>{"labels", "probabilities"};

struct Predictions {
  std::size_t rows() const { return regresses() ? values.size() : labels.size(); }
  bool regresses() const { return label_type == LabelType::kContinuous; }
  const std::string& label(std::size_t row) const { return classes[labels[row]]; }
  std::span<const double> probabilities_of(std::size_t row) const {
    return std::span(probabilities).subspan(row * classes.size(), classes.size());
  }
  // Returns the probability of a class or, in a regression, the row's value whatever `c` is.
  double Output(std::size_t row, std::size_t c) const {
    return regresses() ? values[row] : probabilities_of(row)[c];
  }
  // Returns whether a class is in the row's prediction set, which always has the predicted class.
  bool InSet(std::size_t row, std::size_t c) const {
    return c == labels[row] || probabilities_of(row)[c] >= set_floors[row];
  }
  // Returns the answers for some of the rows. It counts no filled cells.
  Predictions Slice(std::size_t begin, std::size_t end) const;

  std::vector<std::string> classes;
  std::vector<std::size_t> labels;    // each row's predicted class
  std::vector<double> probabilities;  // row by row, if asked for; each row sums to 1
  FilledCells filled;
  LabelType label_type = LabelType::kText;
  // If a coverage was asked for, each row's set has the classes that are at least this probable.
  std::vector<double> set_floors;
  // A regression has these in place of classes. A row's spread is the size that its error is
  // expected to have. `lows` and `highs` are filled if a coverage was asked for.
  std::vector<double> values;
  std::vector<double> spreads;
  std::vector<double> lows;
  std::vector<double> highs;
};

// Immutable, cheap to copy and safe to share between threads.
class Model {
 public:
  struct Parts;
  explicit Model(std::shared_ptr<const Parts> parts) : parts_(std::move(parts)) {}

  // Neither runs code from the file. Both throw FileError unless it is whole.
  static Model Load(const std::filesystem::path& path);
  static Model Parse(std::string_view bytes, const Readers& readers = {});
  // Whether the file starts as a model does.
  static bool Recognizes(const std::filesystem::path& path);
  // The file is no more open to others than the files that the model's rows came from.
  void Save(const std::filesystem::path& path) const;
  std::string Serialize() const;

  const Schema& schema() const;
  // In scikit-learn's order: by value if the labels are numbers, and by their bytes if they are
  // text.
  const std::vector<std::string>& classes() const;
  LabelType label_type() const;
  Task task() const { return TaskOf(label_type()); }
  const TrainSummary& summary() const;

  // A row's answer does not depend on the other rows.
  Predictions Predict(const Table& batch, const Runtime& runtime = {},
                      Outputs outputs = Outputs::kProbabilities) const;
  // With a coverage, each row also gets a set of classes or an interval. On rows like the training
  // rows, that holds the truth with this chance. Throws DataError if training held too few rows
  // out.
  Predictions Decide(const Table& batch, const Decision& decision, const Runtime& runtime = {},
                     Outputs outputs = Outputs::kProbabilities) const;
  // For ovo and ovr: row by row, the uncalibrated score of each of `summary().pairs`. Positive
  // favours the first class.
  std::vector<double> PairScores(const Table& batch, const Runtime& runtime = {}) const;

  const Parts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const Parts> parts_;
};

// Judges a target once, on all of the user's rows, because a small part of them says too little.
// `labels` has each of their labels at least once, and the result is the classes. Throws DataError
// unless those that are not `known` look like classes, and OptionError if a class weight seems to
// be misspelt. Training and adding call this themselves.
std::vector<std::string> CheckTarget(const Column& labels, std::size_t rows, LabelType type,
                                     const TrainOptions& options,
                                     std::span<const std::string> known = {});

Model Train(const Dataset& data, const TrainOptions& options = {}, const Runtime& runtime = {});

}  // namespace poolwise
