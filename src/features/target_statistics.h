// How the levels of a category go with one class (Micci-Barreca 2001).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "features/folded_labels.h"

namespace poolwise {

// A statistic is the log of a class's odds within a level, over its odds overall. It is shrunk
// towards zero, the more so the fewer rows the level has and the less the levels differ.
struct TargetStatistic {
  std::vector<double> of_levels;
  // A row's value comes from the other folds, or from the earlier ones if they are in time order.
  std::vector<double> of_rows;
};

// `row_levels` are below `levels`. Returns nothing if the levels differ no more than by chance.
std::optional<TargetStatistic> FitTargetStatistic(std::span<const std::uint32_t> row_levels,
                                                  std::size_t levels, const FoldedLabels& labels,
                                                  std::size_t label);

// Returns whether a column holds whole numbers that are codes: its values differ in their classes,
// and neighbouring values differ nearly as much as distant ones.
bool BehavesLikeCodes(const Column& numbers, const FoldedLabels& labels);

}  // namespace poolwise
