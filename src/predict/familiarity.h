// Tells a batch from domains that the pool knows from one that it does not.
#pragma once

#include <span>
#include <vector>

#include "adapt/log_odds.h"
#include "predict/voters.h"

namespace poolwise {

// Says how well the mixture of the voters' classes matches a batch.
struct Match {
  // `batch` has the rows, or a sample of them, in the pool's columns. `mixer` has made `voters`.
  Match(const ClassMixer& mixer, std::span<const Voter> voters, const Table& batch,
        const Context& context);

  // Allows for the rows being among the `training_rows` that fingerprints were drawn from. Other
  // rows of the same domains would lie further from them.
  void AllowForOverlap(std::size_t training_rows) {
    misfit += 2 * variance / static_cast<double>(training_rows);
  }

  std::size_t rows;
  double misfit = 0;         // This is the MMD^2 between the rows and the mixture.
  double variance = 0;       // This is a row's mean squared distance from their embedding.
  double log_distance = 0;   // This is the mean log squared distance to the nearest stored row.
  double concentration = 0;  // This is the sum of the voters' squared weights.
};

// Gives the chance that a batch comes from one known domain, or from a mix of them. Those two look
// different, so each has its own logistic regression against batches from new domains.
class Familiarity {
 public:
  enum class Source : std::uint8_t { kNew, kKnown, kMixed };
  struct Example {
    Match match;
    Source source;
  };

  Familiarity() = default;
  explicit Familiarity(std::span<const Example> examples);
  explicit Familiarity(const Record& record);
  Record Save() const;

  double Chance(const Match& match) const;

 private:
  LogOdds known_;
  LogOdds mixed_;
};

}  // namespace poolwise
