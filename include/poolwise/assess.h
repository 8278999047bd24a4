// An assessment says how far a pool's predictions for a batch can be trusted.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/blend.h"

namespace poolwise {

enum class Verdict : std::uint8_t {
  kFamiliar,  // The rows are like domains that the pool knows.
  kShifted,   // They differ about as much as the pool's own domains do.
  kForeign,   // They lie much further away than that.
  kBroken,    // A column has failed a check.
};
template <>
inline constexpr std::array kNames<Verdict>{"familiar", "shifted", "foreign", "broken"};

// Holds accuracies as shares of 1, or in a regression RMSEs. The real one should lie from `low` to
// `high` nine times in ten.
struct ExpectedScore {
  double expected = 0;
  double low = 0;
  double high = 0;
};

struct Assessment {
  // A batch of fewer rows than this says little about its domain.
  static constexpr std::size_t kMinRows = 20;

  bool too_small() const { return rows < kMinRows; }

  std::string name;  // This is the group's value, if the rows were grouped.
  std::size_t rows = 0;
  Verdict verdict = Verdict::kFamiliar;
  // It is false if some member holds no rows, so that most checks cannot be made. A batch that
  // passes the rest is then called shifted.
  bool compared = true;
  // There is none unless the pool has tested itself on its own domains.
  std::optional<ExpectedScore> score;
  Metric metric = Metric::kAccuracy;  // `score` is in this, which is accuracy or RMSE.
  std::optional<ScoreCard> real;      // It comes from the rows that have labels.
  Adaptation adaptation;
  Novelty novelty;
  // These compare the batch with the rows of the member that has most weight, `nearest`.
  std::string nearest;
  std::vector<Diagnosis::ColumnDifference> differences;
};

}  // namespace poolwise
