#include "base/set_calibration.h"

#include <algorithm>
#include <cmath>

#include "base/sequence.h"

namespace poolwise {
namespace {

// This keeps a coverage such as 0.9 from needing one row more through rounding.
constexpr double kCoverageRounding = 1e-9;

}  // namespace

SetCalibration::SetCalibration(std::span<const float> own_class) {
  std::vector<float> sorted;
  std::ranges::copy_if(own_class, std::back_inserter(sorted), [](float p) { return p >= 0; });
  std::ranges::sort(sorted);
  rows_ = sorted.size();
  for (std::size_t i = 0; 2 * i < rows_; i += Stride()) lowest_.push_back(sorted[i]);
}

SetCalibration::SetCalibration(const Record& record)
    : rows_(record.GetCount("rows")),
      lowest_(record.Get<float>("lowest", DivideUp(DivideUp(rows_, 2), Stride()))) {}

Record SetCalibration::Save() const {
  Record record;
  record.PutCount("rows", rows_).Put("lowest", lowest_);
  return record;
}

// Skipping values can only lower a floor, and adds at most 0.2% to the coverage.
std::size_t SetCalibration::Stride() const {
  constexpr std::size_t kLevels = 500;
  return std::max<std::size_t>(DivideUp(rows_, kLevels), 1);
}

double SetCalibration::Floor(double coverage) const {
  const auto may_miss =
      static_cast<std::size_t>((1 - coverage) * static_cast<double>(rows_ + 1) + kCoverageRounding);
  return may_miss == 0 ? 0 : lowest_[(may_miss - 1) / Stride()];
}

float SetCalibration::Conformity(double error, double spread) {
  return error == 0 ? 1 : static_cast<float>(spread / (spread + std::abs(error)));
}

std::size_t SetCalibration::RowsNeeded(double coverage) {
  return static_cast<std::size_t>(std::ceil((1 - kCoverageRounding) / (1 - coverage))) - 1;
}

}  // namespace poolwise
