#pragma once

#include <optional>
#include <string>
#include <vector>

#include "adapt/adapter.h"
#include "adapt/coordinates.h"
#include "adapt/shrinkage.h"
#include "predict/familiarity.h"

namespace poolwise {

// Holds what a pool has learned by predicting its own domains.
struct Lessons {
  Lessons() = default;
  Lessons(const Record& record, const Schema& schema);
  Record Save() const;

  bool can_adapt() const { return coordinates || values; }
  bool adapts() const { return adapter || (values && values->shrinkage); }
  // Returns what `Adaptation::trial_gain` describes.
  double Gain() const;

  std::size_t tested_domains = 0;
  bool ordered = false;
  double trust_when_new = 1;  // On a new domain, members keep this share of their weight.
  Familiarity familiarity;
  std::vector<std::string> classes;
  std::optional<Coordinates> coordinates;  // A pool that is too large to adapt has none.
  std::optional<Adapter> adapter;          // There is none unless corrections gained.
  TrialScores scores;

  // A regression has these in place of the last four.
  struct OfValues {
    std::optional<Shrinkage> shrinkage;
    ErrorOutlook unadapted;
    ErrorOutlook adapted;
  };
  std::optional<OfValues> values;
};

}  // namespace poolwise
