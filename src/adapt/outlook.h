// An outlook is what the pool's left-out domains say about the next one: how right a given
// confidence turns out to be, and how probable the true classes are.
#pragma once

#include <span>
#include <vector>

#include "adapt/dense.h"
#include "adapt/value_batch.h"
#include "base/record.h"
#include "base/set_calibration.h"
#include "poolwise/assess.h"

namespace poolwise {

class Outlook {
 public:
  // Describes a labelled batch from a domain that was left out.
  struct Outcome {
    std::size_t domain;
    double weight;
    std::size_t rows;
    double confidence;  // This is the mean of each row's highest probability.
    double accuracy;
  };

  Outlook() = default;
  // `own_class` has the probabilities that left-out rows were given for their own classes.
  Outlook(std::span<const Outcome> outcomes, std::span<const float> own_class);
  explicit Outlook(const Record& record);
  Record Save() const;

  ExpectedScore Expect(double confidence, std::size_t rows, double chance_of_known) const;
  const SetCalibration& sets() const { return sets_; }

 private:
  // All but the slope are angles, asin(sqrt(share)), on which scale noise does not depend on the
  // share. Accuracy is a line in confidence, which passes through the first two.
  double confidence_ = 0;
  double accuracy_ = 0;
  double slope_ = 1;
  double reach_ = 0;  // Nine in ten new domains lie this near the line, apart from rows' own noise.
  SetCalibration sets_;
};

// This is the outlook of a regression: how large errors turn out to be, beside their spreads.
class ErrorOutlook {
 public:
  ErrorOutlook() = default;
  explicit ErrorOutlook(std::span<const ValueBatch> batches);
  explicit ErrorOutlook(const Record& record);
  Record Save() const;

  double rmse() const { return rmse_; }
  // Adds the error that a new domain brings to a spread, which its model learned on known ones.
  double Widen(double spread, double chance_of_known) const;
  // Returns the RMSE to expect of a batch with these widened spreads.
  ExpectedScore Expect(std::span<const double> spreads, double chance_of_known) const;
  // These are calibrated on widened spreads.
  const SetCalibration& sets() const { return sets_; }

 private:
  double rmse_ = 0;   // This is the mean over the batches.
  double shift_ = 0;  // Its square is what a new domain adds to the squared error.
  // These two are of the log of the RMSE over the spread. Nine in ten domains lie within the reach.
  double log_ratio_ = 0;
  double reach_ = 0;
  SetCalibration sets_;
};

}  // namespace poolwise
