// On a new domain a regression is often too sure of what it reads from the columns. Shrinkage
// corrects that, as far as it helped on the pool's own left-out domains.
#pragma once

#include <optional>
#include <span>

#include "adapt/value_batch.h"
#include "base/record.h"

namespace poolwise {

struct Shrinkage {
  // Returns nothing unless shrinking gained by a standard error, with each fold corrected by what
  // the others had learned. Those corrected values then replace the batches' own.
  static std::optional<Shrinkage> Learn(std::span<ValueBatch> batches, double usual);
  static Shrinkage Load(const Record& record);
  Record Save() const;

  double operator()(double value, double batch_mean, double strength = 1) const {
    return value + strength * (level * (usual - batch_mean) + contrast * (batch_mean - value));
  }

  double usual;  // This is the pool's mean target.
  // The batch's mean moves this share of the way to `usual`. For a linear model, going all the way
  // is the same as aligning the batch's columns with the pool's.
  double level;
  double contrast;  // Each row moves this share of the way to the batch's mean.
};

}  // namespace poolwise
