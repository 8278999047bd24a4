#include <cmath>

#include "base/fail.h"
#include "ensemble/methods.h"
#include "poolwise/model.h"

namespace poolwise {
namespace {

void CheckLearners(const TrainOptions& options, Task task) {
  const auto known = Map(Learners(task), [](const Learner& learner) { return learner.name; });
  for (const std::string& name : options.learners) {
    const bool whole = name == kExtraTrees || name == kBoosting;
    if (options.method == Method::kBoosting) {
      if (name != kBoosting)
        Fail<OptionError>(
            "the method boosting has no other learners; to use {}, choose the method auto",
            Quoted(name));
    } else if (whole && options.method != Method::kAuto) {
      Fail<OptionError>("{} learns all classes at once, so only the method auto can use it", name);
    }
    if (!whole && !Contains(known, name)) {
      Fail<OptionError>("unknown learner {}; choose from {}, {}, {}", Quoted(name),
                        fmt::join(known, ", "), kExtraTrees, kBoosting);
    }
    if (std::ranges::count(options.learners, name) > 1)
      Fail<OptionError>("the learner {} is named twice", name);
  }
  if ((options.method == Method::kOvo || options.method == Method::kOvr) &&
      options.learners.size() > 1) {
    Fail<OptionError>("ovo and ovr take one learner; for several, use vote, doao, odoao or auto");
  }
}

void CheckGrids(const TrainOptions& options, Task task) {
  for (const auto& [name, grid] : options.grids) {
    const Learner* learner = FindLearner(name, task);
    if (learner == nullptr || !Contains(LearnerNames(options, task), name)) {
      Fail<OptionError>("there is a grid for {}, which is not one of the pair learners in use",
                        Quoted(name));
    }
    CheckGrid(*learner, grid);
  }
}

void CheckSuits(const TrainOptions& options, Task task) {
  const bool regress = task == Task::kRegress;
  if (options.metric && TaskOf(*options.metric) != task) {
    Fail<OptionError>(
        "the metric {} is for {}, but the target is taken as {}; choose another metric, or set {}",
        NameOf(*options.metric), regress ? "classes" : "numbers", regress ? "a number" : "classes",
        Spelled("--task", "the task", "`Dataset::label_type`"));
  }
  if (!regress) return;
  if ((options.method != Method::kAuto && options.method != Method::kBoosting) ||
      options.paper_grids)
    Fail<OptionError>(
        "the papers' methods compare classes; a regression takes the method auto or boosting");
  if (options.balance_classes || !options.class_weights.empty() || !options.positive.empty())
    Fail<OptionError>("a regression has no classes to weigh or to call positive");
}

}  // namespace

TrainOptions TrainOptions::Paper() {
  return {.method = Method::kOdoao, .paper_grids = true, .tune_per_pair = true, .folds = 10};
}

TrainOptions TrainOptions::Fast() { return {.method = Method::kBoosting}; }

// Before the rows are seen, options need only suit one of the tasks.
void TrainOptions::Validate() const {
  try {
    Validate(Task::kRegress);
  } catch (const OptionError&) {
    Validate(metric ? TaskOf(*metric) : Task::kClassify);
  }
}

void TrainOptions::Validate(Task task) const {
  CheckLimits(*this);
  CheckSuits(*this, task);
  CheckLearners(*this, task);
  CheckGrids(*this, task);
  for (const auto& [name, weight] : class_weights) {
    if (!(weight >= 0 && std::isfinite(weight))) {
      Fail<OptionError>("the weight of the class {} is {}; give a number that is zero or more",
                        Quoted(name), weight);
    }
  }
  if (time_limit_seconds && method != Method::kAuto && method != Method::kBoosting) {
    Fail<OptionError>(
        "a time limit needs the method auto or boosting; the others have no model until they "
        "finish");
  }
}

}  // namespace poolwise
