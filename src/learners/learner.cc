#include "learners/learner.h"

#include "learners/kernel_machine.h"
#include "learners/linear.h"
#include "learners/neighbors.h"
#include "learners/network.h"
#include "learners/trees/forest.h"

namespace poolwise {

const std::vector<Learner>& Learners(Task task) {
  using enum Task;
  static const std::vector<Learner> of_classes = {
      SvmLearner(kClassify), LinearSvmLearner(), NeighborsLearner(kClassify), TreeLearner(),
      DiscriminantLearner(), LogisticLearner(),  NetworkLearner(kClassify)};
  static const std::vector<Learner> of_numbers = {SvmLearner(kRegress), NeighborsLearner(kRegress),
                                                  RidgeLearner(), NetworkLearner(kRegress)};
  return task == kRegress ? of_numbers : of_classes;
}

const Learner* FindLearner(std::string_view name, Task task) {
  const auto found = std::ranges::find(Learners(task), name, &Learner::name);
  return found == Learners(task).end() ? nullptr : &*found;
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
