// Moves each column of a batch to where the pool's domains have it.
#pragma once

#include <vector>

#include "adapt/dense.h"
#include "base/record.h"

namespace poolwise {

// An alignment multiplies each coordinate by a scale, and then adds an offset.
struct Alignment {
  Points Apply(Points points) const;

  std::vector<float> scales;
  std::vector<float> offsets;
};

// Knows each class's mean and variance in each coordinate, once every domain has been aligned.
class Aligner {
 public:
  Aligner() = default;
  // Aligns the domains of `data` with each other. Only the `movable` coordinates change.
  Aligner(LabelledPoints& data, Indices movable);
  Aligner(const Record& record, std::size_t classes, std::size_t width);
  Record Save() const;

  // Gives `batch` the means and variances that a mixture of the classes in these shares has. A
  // small batch is moved only part of the way.
  Alignment For(const Points& batch, std::span<const double> shares) const;

 private:
  void Measure(const LabelledPoints& data);

  Indices movable_;
  Points means_;    // This and the next have a row for each class.
  Points squares_;  // These are the mean squares.
};

}  // namespace poolwise
