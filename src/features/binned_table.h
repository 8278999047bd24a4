#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "simd/tree_walk.h"

namespace poolwise {

// Rows as trees see them: each feature of a row is the number of a bin, and bin 0 means missing.
struct BinnedTable {
  struct Feature {
    std::size_t bins;  // This counts bin 0.
    bool categorical;  // The bins of a category have no order.
  };

  BinnedTable() = default;
  BinnedTable(std::vector<Feature> features, std::size_t rows)
      : features(std::move(features)),
        rows(rows),
        codes(this->features.size(), RoundUp(rows, simd::kWalkRows)) {}

  BinnedTable Take(std::span<const std::size_t> picks) const {
    BinnedTable taken(features, picks.size());
    for (std::size_t feature = 0; feature < features.size(); ++feature) {
      const std::uint8_t* own = codes[feature].data();
      std::ranges::transform(picks, taken.codes[feature].begin(),
                             [own](std::size_t row) { return own[row]; });
    }
    return taken;
  }

  std::vector<Feature> features;
  std::size_t rows = 0;
  Matrix<std::uint8_t> codes;  // It has a row for each feature, padded for `simd::FindLeaves`.
};

}  // namespace poolwise
