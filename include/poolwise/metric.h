// Metrics say how good predictions are, and which class is worth predicting.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/option.h"
#include "poolwise/table.h"

namespace poolwise {

// F1, ROC AUC and average precision are those of the positive class. Without one, each is the mean
// over the classes, taken one against the rest.
enum class Metric : std::uint8_t {
  kAccuracy,
  kBalancedAccuracy,
  kF1,
  kLogLoss,
  kRocAuc,
  kAveragePrecision,
  kRmse,  // This and the rest are for regression.
  kMae,
  kR2,
};
template <>
inline constexpr std::array kNames<Metric>{"accuracy", "balanced_accuracy", "f1",   "log_loss",
                                           "roc_auc",  "average_precision", "rmse", "mae",
                                           "r2"};

constexpr Task TaskOf(Metric metric) {
  return metric >= Metric::kRmse ? Task::kRegress : Task::kClassify;
}

inline constexpr OptionSpec kPositiveOption{
    .name = "positive",
    .help =
        "The class that a threshold, F1 and average precision speak of. Unless given, it is the "
        "rarer of two.",
    .value = "CLASS"};

// These options say what is made of each row's probabilities.
struct Decision {
  std::optional<double> coverage;
  std::optional<double> threshold;
  std::string positive;

  std::vector<Option> Declare() {
    return {
        {coverage,
         {.name = "coverage",
          .help = "Add a set of classes, or in a regression an interval, which holds the truth for "
                  "this "
                  "share of the rows on average.",
          .value = "SHARE",
          .min = 0.5,
          .max = 0.9999}},
        {threshold,
         {.name = "threshold",
          .help = "Predict the positive class wherever it is at least this probable.",
          .value = "T",
          .max = 1,
          .above_min = true}},
        {positive, kPositiveOption},
    };
  }
};

// Holds every metric for some labelled rows. A figure that those rows do not define is NaN.
struct ScoreCard {
  struct Class {
    std::string name;
    double share = 0;
    double recall = 0;
  };
  struct Point {
    double x = 0;
    double y = 0;
  };

  auto& operator[](this auto& self, Metric metric) {
    return self.values.at(static_cast<std::size_t>(metric));
  }

  std::size_t rows = 0;
  // A report leads with this. It is the one that was asked for, or else one that suits the classes.
  Metric metric = Metric::kAccuracy;
  std::array<double, kEnumeratorCount<Metric>> values{};
  double majority = 0;  // Always giving the commonest class would be this accurate.
  std::string positive;
  std::vector<Class> classes;
  // These pair a probability with how often it came true. It is the positive class's, or else the
  // predicted one's. In a regression they pair the mean prediction and the mean target of some
  // rows.
  std::vector<Point> calibration;
  std::vector<Point> precision_by_recall;  // It is empty without a positive class.
  // The rest is for regression. Always giving the targets' mean would have this RMSE.
  double deviation = 0;
  std::vector<Point> residuals;  // This histogram has the share of the rows at each residual.
};

}  // namespace poolwise
