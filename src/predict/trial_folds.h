// Decides which domains a pool tests itself on, and which others it may use for each.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/sequence.h"

namespace poolwise {

// The trials take a bounded time, however many domains there are.
struct TrialFolds {
  struct Fold {
    Indices tested;  // These domains are left out together.
    Indices known;   // These may be used to predict them. They are in rising order.
  };

  // `sizes` are the domains' numbers of rows, and `order` is the user's, if any. There are no folds
  // if too few domains are large enough.
  TrialFolds(std::span<const std::string> names, const Indices& sizes,
             const std::vector<std::string>& order);

  bool ordered = false;  // If it is set, each fold knows only earlier domains.
  Indices studied;       // Only these domains' members are run. They are in rising order.
  std::vector<Fold> folds;
};

}  // namespace poolwise
