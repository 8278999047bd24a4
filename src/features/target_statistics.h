// Turns a category of many levels into numbers, by how its levels go with the label.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace poolwise {

// The class, weight and fold of each training row.
struct FoldedLabels {
  std::size_t classes;
  std::span<const std::size_t> labels;
  std::span<const float> weights;
  std::span<const std::size_t> folds;
};

// How much more frequent one class is within a level than overall, shrunk towards zero for a rare
// level (Micci-Barreca 2001).
struct TargetStatistic {
  static constexpr std::size_t kMaxCount = 32;
  // There is one for each of the heaviest classes. Of two classes, one says all there is to say.
  static std::size_t Count(const FoldedLabels& labels);

  // `row_levels` are below `levels`. The class is the one of that `rank` by weight.
  TargetStatistic(std::span<const std::uint32_t> row_levels, std::size_t levels,
                  const FoldedLabels& labels, std::size_t rank);

  std::vector<double> of_levels;
  // A row's value comes from the other folds alone, or it would give its own label away.
  std::vector<double> of_rows;
};

}  // namespace poolwise
