// From a batch to weights on models, and from those to predictions.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "pool/scoring.h"

namespace poolwise {

// A model with a say in the prediction.
struct Voter {
  std::size_t member;  // an overall model counts as the first member that it saw
  bool overall = false;
  double weight = 0;
  // Under `blend`, the weight of each of the member's classes; the vote then varies by row.
  std::vector<double> class_weights;
};

Record SaveVoters(std::span<const Voter> voters, const Snapshot& snapshot);
// Throws DataError if the pool is no longer in the state that they were saved in.
std::vector<Voter> LoadVoters(const Record& record, const Snapshot& snapshot,
                              const Context& context);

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

struct Blend::State {
  // Loads the voters' models.
  State(SnapshotPtr snapshot, std::vector<Voter> voters, const Context& context);
  Predictions Predict(const Table& rows, const ExternalModels& external,
                      const Context& context) const;

  SnapshotPtr snapshot;
  std::vector<Voter> voters;  // the heaviest first
  std::vector<std::optional<Model>> models;
  std::vector<MemberPtr> members;  // of the voters that have class weights
  std::vector<Share> shares;
  Novelty novelty;

 private:
  Matrix<double> RowWeights(const Table& table, const Context& context) const;
};

Blend ChooseBlend(const SnapshotPtr& snapshot, const Batch& batch, const BlendOptions& options,
                  const Context& context);

}  // namespace poolwise
