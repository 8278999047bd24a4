// Draws the batches that stand in for tomorrow's from a domain's labelled rows.
#pragma once

#include <vector>

#include "adapt/dense.h"
#include "base/random.h"

namespace poolwise {

struct DrawnBatches {
  enum class Kind : std::uint8_t {
    kWhole,   // It has all the domain's rows, or a few hundred at random.
    kFew,     // It has a few dozen at random.
    kRun,     // It has consecutive rows, which are often alike.
    kSkewed,  // Its class shares are far from the domain's.
  };
  struct Batch {
    Kind kind;
    double weight;   // It counts this much in what the pool learns.
    Indices places;  // These are places in `rows`.
  };

  // `labels` has the class of each of the domain's rows, in their source order.
  DrawnBatches(const Indices& labels, Random random);
  // Adds batches from one end of the domain, given a point for each of `rows`. They look skewed,
  // but the blend is as right about them as ever, so they show what correcting the shares can cost.
  void AddSlices(const Points& points, Random random);

  Indices rows;                // These are the rows that any batch has, in rising order.
  std::vector<Batch> batches;  // The whole one comes first.
};

// Draws `count` rows in class shares that come from a Dirichlet distribution. `by_class` lists each
// class's rows. A row comes twice only if its class has run out.
Indices DrawSkewed(std::vector<Indices> by_class, std::size_t count, double concentration,
                   Random random);

}  // namespace poolwise
