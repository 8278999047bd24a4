// The ways to give weights to models.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "rank/scoring.h"

namespace poolwise {

// A model with a say in the prediction.
struct Voter {
  std::size_t member;  // an overall model counts as the first member that it saw
  bool overall = false;
  double weight = 0;
  // Under `blend`, the weight of each of the member's classes; the vote then varies by row.
  std::vector<double> class_weights;
};

// Keeps at most `limit`, the heaviest first and none that is negligible, with weights that sum
// to 1.
void KeepHeaviest(std::vector<Voter>& voters, std::size_t limit);

// Fits a batch as a mixture of some members' classes, and keeps their dot products for next time.
class ClassMixer {
 public:
  explicit ClassMixer(SnapshotPtr snapshot) : snapshot_(std::move(snapshot)) {}

  // `cross` has the batch's mean kernel value with each class of each of `members`.
  std::vector<Voter> Fit(const Indices& members, const std::vector<std::vector<double>>& cross,
                         const Context& context);

 private:
  SnapshotPtr snapshot_;
  // By a member, one of its classes, and another member: the products with the other's classes.
  std::map<std::array<std::size_t, 3>, std::vector<double>> products_;
};

// Weights by a ranking alone.
std::vector<Voter> VotersByScore(std::span<const Scored> best_first, Combine combine);

// Gives part of each voter's weight to the overall model that saw its rows, if there is one.
void AddOverallVoters(const Snapshot& snapshot, std::vector<Voter>& voters);

}  // namespace poolwise
