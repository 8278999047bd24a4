#pragma once

#include <optional>
#include <span>

#include "predict/fit.h"
#include "predict/member_model.h"
#include "predict/plan.h"

namespace poolwise {

// Finishes the blend of a regression for one plan: it corrects the values, widens their spreads for
// a new domain, and sets the intervals. It treats each row by itself.
class ValueRule {
 public:
  // `lessons` is null unless the pool's trials speak for the plan. `blended` has the values of the
  // plan's rows, if it has any.
  ValueRule(const Plan& plan, std::span<const MemberModelPtr> models,
            const Lessons::OfValues* lessons, std::span<const double> blended);

  void Apply(Predictions& predictions) const;
  // Keeps the values within their bounds, and sets the intervals if the plan asks for them.
  void Bound(Predictions& predictions) const;

 private:
  double strength_;
  double chance_of_known_;
  double batch_mean_;
  std::optional<Lessons::OfValues> lessons_;
  TargetBounds bounds_{0, 0};
  std::optional<double> reach_;
};

}  // namespace poolwise
