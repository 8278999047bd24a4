#pragma once

#include <span>
#include <vector>

#include "predict/voters.h"

namespace poolwise {

// Divides the voters' weight anew at each row, so that a batch that mixes domains gives each row to
// its own domain's member. A row's weights do not depend on the other rows.
class RowWeights {
 public:
  // This reads what it needs of the voters' members. `snapshot` must outlive it.
  RowWeights(const Snapshot& snapshot, std::span<const Voter> voters, const Context& context);

  // The result has a row for each voter, and a column for each of `rows`.
  Matrix<double> For(const Table& rows, const Context& context) const;

 private:
  // Describes a voter that has class weights, and so a part in the mixture's density.
  struct Local {
    std::size_t voter;
    MemberPtr member;
    SourceSet part;
    Matrix<float> points;
    double trust;
    std::size_t overall;  // This voter gets the rest of its weight. It is itself if there is none.
  };

  void MeasureSeparations();
  // Returns how well each row fits each local voter. It has a column for each of those.
  Matrix<double> Affinities(const Table& rows, const Context& context) const;

  const Space& space_;
  std::vector<double> weights_;
  std::vector<Local> locals_;
  Matrix<double> separations_;  // For each pair of those, it is 0 if they overlap, and at most 1.
};

}  // namespace poolwise
