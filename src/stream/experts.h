// Combines the experts' votes into predictions for a stretch of a stream.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "predict/predictor.h"

namespace poolwise {

// The window cannot see a change in the labelling rule, and the rows since a change may be too few
// to learn from. So a learning stream mixes the blend with three more experts, each weighted by its
// recent errors.
struct Experts {
  enum Expert : std::uint8_t {
    kBlend,
    kBestMember,  // This is the member that fits the latest labels best.
    kHistory,     // This model is trained on a sample of all the labels so far.
    kNeighbors,
    kCount,
  };

  std::array<MemberModelPtr, kCount> models;  // Only `kBestMember` and `kHistory` have one.
  std::array<double, kCount> weights{1};
};

// A segment is a run of usable rows that share one blend and one set of experts.
struct Segment {
  std::size_t begin;
  std::size_t end;
  std::shared_ptr<const Predictor> blend;
  Experts experts;
  // Each row has a share for each class that the `NeighborMemory` knew when it voted.
  std::vector<std::vector<double>> neighbor_votes;
};

// A stream gives probabilities, but no spreads.
inline Outputs OutputsOf(LabelType type) {
  return type == LabelType::kContinuous ? Outputs::kLabels : Outputs::kProbabilities;
}

// A row that is in no segment gets a probability of zero for every class, or the value NaN.
Predictions PredictSegments(std::span<const Segment> segments, const Table& rows,
                            const std::vector<std::string>& neighbor_classes, LabelType label_type,
                            const Context& context);

// Moves row i to row `places[i]` of a result with `total` rows. The other rows are all zeros.
Predictions Scatter(Predictions predictions, const Indices& places, std::size_t total);

}  // namespace poolwise
