// An outlook is what the pool's left-out domains say about the next one: how right a given
// confidence turns out to be, and how probable the true classes are.
#pragma once

#include <span>
#include <vector>

#include "adapt/dense.h"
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

  ExpectedAccuracy Expect(double confidence, std::size_t rows, double chance_of_known) const;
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

}  // namespace poolwise
