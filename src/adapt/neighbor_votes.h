#pragma once

#include <vector>

#include "adapt/dense.h"
#include "base/key_index.h"

namespace poolwise {

// Lets the rows of a batch vote on each other, since rows that lie close tend to share a class.
class NeighborVotes {
 public:
  // Spreads `guess`, which has probabilities for `batch`, along the graph of nearest neighbours
  // (Zhou et al. 2004).
  NeighborVotes(Points batch, const Probabilities& guess);

  // Returns the place in the batch of a row equal to each of `points`, or else the batch's size.
  Indices Twins(const Points& points) const;
  // Returns the mean probabilities of each point's nearest rows, other than those equal to it.
  Probabilities Vote(const Points& points, const Indices& twins) const;

 private:
  std::vector<Indices> Nearest(const Points& points, const Indices& twins) const;

  Points batch_;
  KeyIndex distinct_;
  Indices first_places_;  // Each distinct row first comes at this place.
  Indices twins_;
  std::vector<Indices> graph_;
  Probabilities spread_;
};

}  // namespace poolwise
