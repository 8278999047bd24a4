#pragma once

#include <vector>

#include "poolwise/metric.h"

namespace poolwise {

struct ScoredValue {
  double predicted;
  double real;
  double weight;
};

// Scores a regression as scikit-learn would. The card's curves hold only means and counts of rows.
ScoreCard ScoreValues(std::vector<ScoredValue> rows, Metric metric);

}  // namespace poolwise
