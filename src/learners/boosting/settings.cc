// These values were chosen on the tables that bench/boosting.py lists as tuned.
#include "learners/boosting/settings.h"

#include <algorithm>
#include <cmath>

namespace poolwise {
namespace {

// Each setting is given for two classes and this many rows, and grows as a power of the rows and of
// the outputs. More rows bear larger trees and steps, and so do more classes, which share a tree.
constexpr double kReferenceRows = 10'000;

struct PowerLaw {
  double value;
  double rows_power;
  double outputs_power;
};
constexpr PowerLaw kRate{0.12, 0.1, 0.1};
constexpr PowerLaw kRidge{1, 0, -0.5};
constexpr PowerLaw kLeaves{30, 0.4, 0.35};
constexpr PowerLaw kRowShare{0.5, -0.2, 0};

// A smaller table may have lighter leaves, or it would get no split at all.
constexpr float kRowsForFullLeaves = 200;

// Prediction tries every split, so its time grows with the leaves and the rounds.
constexpr double kMinLeaves = 4;
constexpr double kMaxLeaves = 128;
constexpr std::size_t kQuickRounds = 150;
constexpr double kQuickTolerance = 0.004;
constexpr std::size_t kQuickPatience = 20;
constexpr std::size_t kThoroughSlowdown = 2;

}  // namespace

BoostingSettings BoostingSettings::For(std::size_t rows, std::size_t outputs, Effort effort) {
  const auto at = [&](PowerLaw law) {
    return law.value * std::pow(static_cast<double>(rows) / kReferenceRows, law.rows_power) *
           std::pow(outputs, law.outputs_power);
  };
  const std::size_t slowdown = effort == Effort::kQuick ? 1 : kThoroughSlowdown;
  return {.rate = static_cast<float>(at(kRate) / static_cast<double>(slowdown)),
          .ridge = static_cast<float>(at(kRidge)),
          .min_hessian = std::min(1.0F, static_cast<float>(rows) / kRowsForFullLeaves),
          .max_leaves = static_cast<std::size_t>(std::clamp(at(kLeaves), kMinLeaves, kMaxLeaves)),
          .row_share = std::min(1.0, at(kRowShare)),
          .max_rounds = kQuickRounds * slowdown * slowdown,
          .tolerance = kQuickTolerance / static_cast<double>(slowdown),
          .patience = kQuickPatience * slowdown};
}

// A number tells more than a class does, so it bears larger trees, and smaller gains are real.
// These values were chosen on the sets that bench/regression.py lists as tuned.
BoostingSettings BoostingSettings::ForRegression(std::size_t rows, Effort effort) {
  const bool quick = effort == Effort::kQuick;
  BoostingSettings settings = For(rows, 1, effort);
  settings.max_leaves = static_cast<std::size_t>(
      std::clamp((quick ? 1.5 : 3) * static_cast<double>(settings.max_leaves), quick ? 16.0 : 24.0,
                 kMaxLeaves));
  settings.rate *= quick ? 1.4F : 1;
  settings.max_rounds *= quick ? 1 : 2;
  settings.min_hessian /= 2;
  settings.min_gain = 5e-5F;
  settings.max_step = 2;
  return settings;
}

// Leaving features out makes the trees differ, which lowers the loss as well as the time. A narrow
// table has none to spare, and a wide one has many that say the same.
std::size_t BoostingSettings::FeaturesPerTree(std::size_t features) {
  constexpr double kMinFeatures = 8;
  constexpr double kShare = 0.6;
  constexpr double kSquareRoots = 3;
  const auto all = static_cast<double>(features);
  return static_cast<std::size_t>(std::ceil(
      std::min({all, std::max(kMinFeatures, kShare * all), kSquareRoots * std::sqrt(all)})));
}

}  // namespace poolwise
