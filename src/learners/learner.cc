#include "learners/learner.h"

#include "learners/kernel_machine.h"
#include "learners/linear.h"
#include "learners/neighbors.h"
#include "learners/network.h"
#include "learners/trees/forest.h"

namespace poolwise {

const std::vector<Learner>& Learners() {
  static const std::vector<Learner> learners = {
      SvmLearner(),          LinearSvmLearner(), NeighborsLearner(), TreeLearner(),
      DiscriminantLearner(), LogisticLearner(),  NetworkLearner()};
  return learners;
}

const Learner* FindLearner(std::string_view name) {
  const auto found = std::ranges::find(Learners(), name, &Learner::name);
  return found == Learners().end() ? nullptr : &*found;
}

ScorerPtr LoadLearnerScorer(const Record& record, std::size_t dimension) {
  const auto& kind = record.GetOne<std::string>("kind");
  if (kind == "linear") return std::make_shared<LinearScorer>(record, dimension);
  if (kind == "kernel") return std::make_shared<KernelMachine>(record, dimension);
  if (kind == "neighbors") return std::make_shared<NeighborScorer>(record, dimension);
  if (kind == "network") return std::make_shared<NetworkScorer>(record, dimension);
  RequireStored(kind == "forest", "kind");
  return std::make_shared<Forest>(record, dimension);
}

}  // namespace poolwise
