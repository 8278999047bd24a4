// An adapter corrects a blend for the batch at hand, by rules that it learned on left-out domains.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "adapt/log_odds.h"
#include "adapt/stack.h"

namespace poolwise {

// It works in passes. Each finds the opinions from the last one's guess at the batch's classes, and
// stacks them into a better guess.
class Adapter {
 public:
  // Holds what a pool's trials found.
  struct Trials {
    LabelledPoints labelled;
    Indices movable;
    std::vector<Indices> known_rows;  // Each fold's batches may use these rows of `labelled`.
    bool ordered;                     // Those are the rows of earlier domains only.
    std::vector<TrialBatch> batches;
  };

  // Returns nothing if correcting lost. Otherwise it sets `scores`, for which each fold is left out
  // of the stacks too.
  static std::optional<Adapter> Learn(Trials trials, TrialScores& scores, const Context& context);
  Adapter(const Record& record, std::size_t classes, std::size_t width);
  Record Save() const;

 private:
  friend class Correction;
  struct Pass {
    LogOdds skew;
    OpinionStack stack;
  };

  Adapter() = default;
  // Turns `guesses` into the new pass's, for each batch.
  void AddPass(std::span<const Reference> references, std::span<const TrialBatch> batches,
               std::vector<Probabilities>& guesses, const Context& context);

  Reference reference_;
  std::vector<Pass> passes_;
};

// A correction is an adapter fitted to one batch. It then corrects each row by itself.
class Correction {
 public:
  // `batch` has the rows, or a sample of them. The adapter must outlive this.
  Correction(const Adapter& adapter, const Points& batch, const Probabilities& blended,
             double strength);

  Probabilities Apply(const Points& points, const Probabilities& blended) const {
    return stack_.Apply(view_->Of(points, blended), chance_of_skew_, strength_);
  }

 private:
  std::optional<BatchView> view_;
  OpinionStack stack_;
  double chance_of_skew_ = 0;
  double strength_;
};

}  // namespace poolwise
