// What a pool says about a batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/mmd.h"
#include "poolwise/model.h"

namespace poolwise {

enum class Score : std::uint8_t {
  kMmd,
  kClasswise,  // MMD to the model's classes in whatever shares fit the batch best
  kJoint,      // MMD on features and label together; needs labels
  kAccuracy,   // runs every model; needs labels
};
template <>
inline constexpr std::array kNames<Score>{"mmd", "classwise", "joint", "accuracy"};

// How the caller runs the members that are other tools' models. By default none can be run.
struct ExternalModels {
  // Whether a member can be run. If only `predict` is set, all can.
  std::function<bool(const std::string& name, const std::string& uri)> can_run;
  // Gives a member's probabilities for `rows`, which have the pool's columns. If the result names
  // no classes, they are those of the member's labels, in the order of `Model::classes`.
  std::function<Predictions(const std::string& name, const std::string& uri, const Table& rows)>
      predict;
};

// Ranking shares this option with predicting, where the rules best, softmax and rank go by it.
inline constexpr OptionSpec kScoreOption{
    .name = "score",
    .help =
        "What the members are ranked by. The scores joint and accuracy need the batch's labels."};

struct RankOptions {
  std::optional<std::size_t> top;
  Score score = Score::kMmd;
  Estimator estimator = Estimator::kBiased;
  std::optional<double> ifgt_error;
  std::uint64_t seed = 0;   // Only the linear-time estimator uses it.
  ExternalModels external;  // Only the score accuracy runs them.

  std::vector<Option> Declare() {
    // The exact sums themselves are within half of this.
    constexpr double kMinError = 2e-6;
    return {
        {top,
         {.name = "top",
          .help = "Give only this many of the best. They are the start of the full ranking, found "
                  "sooner.",
          .value = "K",
          .min = 1}},
        {score, kScoreOption},
        {estimator, kEstimatorOption},
        {ifgt_error,
         {.name = "ifgt",
          .help = "Use the fast Gauss transform, with each score within this error.",
          .field = "ifgt_error",
          .value = "ERROR",
          .min = kMinError,
          .max = 1}},
    };
  }
};

struct RankedModel {
  std::string name;
  std::string uri;
  double mmd2 = 0;
  // What the size correction took off `mmd2`, which can leave it a little below zero.
  double correction = 0;
  std::optional<double> accuracy;
};

// Whether a batch looks like anything in the pool.
struct Novelty {
  struct ColumnAlarm {
    std::string column;
    std::string problem;  // such as "is missing"
    double share = 0;     // of the batch's rows
  };
  bool alarm() const { return novel_share > 0.5 || !columns.empty(); }
  // What set off the alarm, as a clause.
  std::string Reason() const;

  // Rows that are further from every likely model's stored rows than those are from each other.
  double novel_share = 0;
  std::vector<ColumnAlarm> columns;
};

struct Diagnosis {
  struct Gap {
    double gap = 0;  // to the best model's score
    double standard_error = 0;
    bool tied = false;  // within two standard errors
  };
  struct ColumnDifference {
    std::string column;
    double distance = 0;  // in the column's deviations
    std::string description;
  };

  std::vector<Gap> gaps;  // for each ranked model
  Novelty novelty;
  // Between the batch and the best model's rows, the largest first.
  std::vector<ColumnDifference> differences;
};

struct Ranking {
  std::vector<RankedModel> models;  // the best first; ties by name
  Score score = Score::kMmd;
  std::size_t batch_rows = 0;
  std::size_t pool_size = 0;
  std::size_t scored = 0;  // the models whose fingerprints had to be read
  // The batch's own term, which all scores share, came from a sample of its rows.
  bool estimated = false;
  // Both work from a sample of the batch that the ranking keeps. The first costs about as much as
  // scoring a few models. The second includes it, and costs more for each model that is listed.
  std::function<Novelty(const Runtime&)> check_novelty;
  std::function<Diagnosis(const Runtime&)> diagnose;
};

}  // namespace poolwise
