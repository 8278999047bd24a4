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
