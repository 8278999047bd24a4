// Turns a table of any columns into one of numbers and small categories.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "features/folded_labels.h"
#include "features/step.h"

namespace poolwise {

// The stored steps of one model. If it has none, tables pass through unchanged.
class Steps {
 public:
  // The learners do well with a column for each of this many levels, so a category of no more needs
  // no step.
  static constexpr std::size_t kFewLevels = 12;

  // Given the training rows' features, of which the last `count` are times, it says whether those
  // should stay.
  using TrendJudge = std::function<bool(const Table& features, std::size_t count)>;

  struct Fitted;

  Steps() = default;
  Steps(const Record& record, const Schema& schema);
  static Fitted Fit(const Table& table, const FoldedLabels& labels, const TrendJudge& keep_trends,
                    const Context& context);
  Record Save() const;

  bool empty() const { return !passed_; }
  // Returns the features of a conformed table: the columns that need no step, then those made.
  Table Apply(const Table& table, EncodingTally& tally, const Context& context) const;
  // Returns the schema of those features.
  Schema FeatureSchema(const Schema& schema) const;

 private:
  std::optional<Indices> passed_;
  std::vector<StepPtr> steps_;
};

struct Steps::Fitted {
  Steps steps;
  Table features;  // These are for the training rows.
  Indices only_for_trees;
};

// Returns the column of dates that orders the rows in time, if there is one.
const Column* TimeOrderOf(const Table& table);

}  // namespace poolwise
