// From a batch to weights on models, and from those to predictions.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pool/voters.h"

namespace poolwise {

struct Blend::State {
  // Loads the voters' models.
  State(SnapshotPtr snapshot, std::vector<Voter> voters, const Context& context);
  Predictions Predict(const Table& rows, const ExternalModels& external, const Context& context,
                      Outputs outputs = Outputs::kProbabilities) const;

  SnapshotPtr snapshot;
  std::vector<Voter> voters;  // the heaviest first
  std::vector<std::optional<Model>> models;
  std::vector<MemberPtr> members;  // of the voters that have class weights
  // What each voter of another tool can predict.
  std::vector<std::vector<std::string>> external_classes;
  std::vector<Share> shares;
  Novelty novelty;

 private:
  Matrix<double> RowWeights(const Table& table, const Context& context) const;
};

Blend ChooseBlend(const SnapshotPtr& snapshot, const Batch& batch, const BlendOptions& options,
                  const Context& context);

}  // namespace poolwise
