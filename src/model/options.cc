#include <cmath>

#include "base/fail.h"
#include "ensemble/methods.h"
#include "poolwise/model.h"

namespace poolwise {
namespace {

void CheckLearners(const TrainOptions& options) {
  const auto known = Map(Learners(), [](const Learner& learner) { return learner.name; });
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

}  // namespace

TrainOptions TrainOptions::Paper() {
  return {.method = Method::kOdoao, .paper_grids = true, .tune_per_pair = true, .folds = 10};
}

TrainOptions TrainOptions::Fast() { return {.method = Method::kBoosting}; }

void TrainOptions::Validate() const {
  CheckLimits(*this);
  CheckLearners(*this);
  for (const auto& [name, grid] : grids) {
    const Learner* learner = FindLearner(name);
    if (learner == nullptr || !Contains(LearnerNames(*this), name)) {
      Fail<OptionError>("there is a grid for {}, which is not one of the pair learners in use",
                        Quoted(name));
    }
    CheckGrid(*learner, grid);
  }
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
