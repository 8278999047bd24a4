// These functions give weights to the models that predict a batch.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "rank/scoring.h"

namespace poolwise {

// A voter is a model that has a say in the prediction.
struct Voter {
  std::size_t member;  // For an overall model, this is one of the members whose rows it saw.
  bool overall = false;
  double weight = 0;
  // Under `blend`, each of the member's classes has a weight, and the vote then varies by row.
  // They sum to its weight before it gave part of that to an overall model.
  std::vector<double> class_weights;
  double trust = 1;  // It kept this share.
};

// Sorts the heaviest first, drops negligible voters and those past `limit`, and scales the
// remaining weights to sum to 1.
void KeepHeaviest(std::vector<Voter>& voters, std::size_t limit);

// Fits a batch as a mixture of some members' classes, and keeps their dot products for next time.
class ClassMixer {
 public:
  explicit ClassMixer(SnapshotPtr snapshot) : snapshot_(std::move(snapshot)) {}

  // `cross` has the batch's mean kernel value with each class of each of `members`.
  std::vector<Voter> Fit(const Indices& members, const std::vector<std::vector<double>>& cross,
                         const Context& context);
  // Returns the squared length of the mixture that the last `Fit` gave, or of a part of it.
  double SelfTermOf(std::span<const Voter> voters) const;
  const Snapshot& snapshot() const { return *snapshot_; }

 private:
  SnapshotPtr snapshot_;
  // The key is a member, one of its classes, and another member. The value has that class's dot
  // product with each of the other member's classes.
  std::map<std::array<std::size_t, 3>, std::vector<double>> products_;
};

// Weights members by their scores or their places in a ranking, without fitting a mixture.
std::vector<Voter> VotersByScore(std::span<const Scored> best_first, Combine combine);

// Each voter keeps the share `trust` of its weight, and gives the rest to the overall model that
// saw its rows, if there is one.
void AddOverallVoters(const Snapshot& snapshot, const std::function<double(const Voter&)>& trust,
                      std::vector<Voter>& voters);

}  // namespace poolwise
