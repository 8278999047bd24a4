#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "base/record.h"
#include "poolwise/model.h"

namespace poolwise {

// A sample holds a member's labelled rows, in their source order, for the pool to fit itself on.
struct Sample {
  // Keeps at most `max_rows` of `rows`, which are conformed and all have labels. Every class keeps
  // its share of them, and at least one row if there is room.
  Sample(const Dataset& rows, std::size_t max_rows, TrainOptions recipe);
  Sample(const Record& record, const Schema& schema, LabelType label_type);
  Record Save() const;

  // Call this once the member's model has been trained here. `all` has a figure for each of the
  // rows that the constructor was given.
  void SetHeldOut(std::span<const float> all) { held_out = Gather(all, places); }
  // A model that was not trained here may have seen any row, so the pool never scores it.
  bool trained() const { return !held_out.empty(); }

  Indices places;  // These are its rows' places among the given ones. They are not stored.
  Dataset data;
  TrainOptions recipe;
  // For each row, this is the probability that the member gave its class while it was held out. In
  // a regression it is that prediction less the target. It is NaN for a row that never was.
  std::vector<float> held_out;
};

// Returns the rows of all the parts, one after another. They have labels and the same columns.
Dataset Concatenate(std::span<const Dataset> parts);

}  // namespace poolwise
