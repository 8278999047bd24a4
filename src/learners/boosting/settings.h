// How boosting suits itself to a table, so that it needs no tuning.
#pragma once

#include <cstddef>
#include <cstdint>

namespace poolwise {

// Quick boosting stands alone in the fast preset. Thorough boosting is a member of the method auto,
// and takes smaller steps for longer.
enum class Effort : std::uint8_t { kQuick, kThorough };

struct BoostingSettings {
  static BoostingSettings For(std::size_t rows, std::size_t outputs, Effort effort);
  static BoostingSettings ForRegression(std::size_t rows, Effort effort);
  // How many of a table's dense features one tree may split on.
  static std::size_t FeaturesPerTree(std::size_t features);

  float rate;   // A leaf takes this share of its Newton step.
  float ridge;  // This is added to each leaf's Hessian, which shrinks the steps of light leaves.
  float min_hessian;  // No leaf is lighter than this. A row whose class is a coin's toss has 1/4.
  std::size_t max_leaves;
  double row_share;  // A tree chooses its splits on at most about this share of the rows.
  std::size_t max_rounds;
  // Boosting stops when `patience` rounds have not lowered the held-out loss by this share of it.
  double tolerance;
  std::size_t patience;

  float max_step = 0.5F;  // No leaf changes a score by more than this.
  float min_gain = 0.03F;
};

}  // namespace poolwise
