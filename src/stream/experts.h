// From the blends and the learner's advice along a stretch of a stream to its predictions.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "predict/predictor.h"

namespace poolwise {

// The window cannot see a change in the labelling rule, and one state's rows may be too few to
// learn from. So in a learning stream three more experts have a say, each by its recent errors.
struct Experts {
  enum Expert : std::uint8_t {
    kBlend,
    kBestMember,  // the member that fits the latest labels best
    kHistory,     // a model of a sample of all the labels so far
    kNeighbors,
    kCount,
  };

  std::array<MemberModelPtr, kCount> models;  // of the favourite and the history
  std::array<double, kCount> weights{1};
};

// Consecutive usable rows that one blend and one advice predict.
struct Segment {
  std::size_t begin;
  std::size_t end;
  std::shared_ptr<const Predictor> blend;
  Experts experts;
  std::vector<std::vector<double>> neighbor_votes;  // for each row, its shares of the first classes
};

// Rows that are in no piece are all zeros.
Predictions PredictSegments(std::span<const Segment> segments, const Table& rows,
                            const std::vector<std::string>& neighbor_classes, LabelType label_type,
                            const Context& context);

// Row i becomes row places[i] of `total`. The others are all zeros.
Predictions Scatter(Predictions predictions, const Indices& places, std::size_t total);

}  // namespace poolwise
