// These types hold what a pool says about a batch: a ranking, the alarm and a diagnosis.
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
  kClasswise,  // This is the MMD to the member's classes, in the shares that fit the batch best.
  kJoint,      // This is the MMD on features and label together. It needs labels.
  kAccuracy,   // This runs every model. It needs labels.
};
template <>
inline constexpr std::array kNames<Score>{"mmd", "classwise", "joint", "accuracy"};

// These callbacks run the members that are other tools' models. By default none can be run.
struct ExternalModels {
  // Says whether a member can be run. If only `predict` is set, all can.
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
  // The size correction took this much off `mmd2`, which can leave that a little below zero.
  double correction = 0;
  std::optional<double> accuracy;
};

// Says whether a batch looks like anything in the pool.
struct Novelty {
  struct ColumnAlarm {
    std::string column;
    std::string problem;  // It is a phrase such as "is missing".
    double share = 0;     // This share of the batch's rows has that problem in the column.
  };
  // A batch can be foreign only if more than this share of its rows is novel.
  static constexpr double kAlarmShare = 0.5;

  bool alarm() const { return foreign || !columns.empty(); }
  // Returns a clause that says what set off the alarm.
  std::string Reason() const;

  // A row is novel if it is further from every likely member's stored rows than those are from each
  // other.
  double novel_share = 0;
  std::vector<ColumnAlarm> columns;
  // It is true if the rows lie much further from the pool than its members do from each other.
  bool foreign = false;
};

struct Diagnosis {
  struct Gap {
    double gap = 0;  // The score is this much worse than the best model's.
    double standard_error = 0;
    // The gap is within two standard errors. The best model is tied if any other is.
    bool tied = false;
  };
  struct ColumnDifference {
    std::string column;
    double distance = 0;  // It is measured in the column's standard deviations.
    std::string description;
    // For a number, these are the batch's mean less the member's, and the deviations of both. They
    // are in the unit of `distance`.
    double shift = 0;
    double deviation = 0;
    double usual_deviation = 0;
  };

  std::vector<Gap> gaps;  // There is one for each ranked model.
  Novelty novelty;
  // These compare the batch with the best model's rows. The largest comes first.
  std::vector<ColumnDifference> differences;
};

struct Ranking {
  std::vector<RankedModel> models;  // The best comes first, and ties are ordered by name.
  Score score = Score::kMmd;
  std::size_t batch_rows = 0;
  std::size_t pool_size = 0;
  std::size_t scored = 0;  // This many members' fingerprints had to be read.
  // It is true if the batch's own term, which all scores share, came from a sample of its rows.
  bool estimated = false;
  // Both work from a sample of the batch that the ranking keeps. The first costs about as much as
  // scoring a few models. The second includes it, and costs more for each model that is listed.
  std::function<Novelty(const Runtime&)> check_novelty;
  std::function<Diagnosis(const Runtime&)> diagnose;
};

}  // namespace poolwise
