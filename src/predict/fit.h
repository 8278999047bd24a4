// A pool's fit is what it learns from its own samples. It depends only on the members that have
// them and on the pool's settings, and not on the commands that brought those members.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>

#include "predict/trials.h"

namespace poolwise {

struct PoolFit {
  // A member that the pool knows nothing about splits its weight evenly with its overall model.
  static constexpr double kDefaultTrust = 0.5;

  PoolFit() = default;
  PoolFit(const Snapshot& snapshot, const Context& context);
  PoolFit(const Record& record, const Schema& schema);
  Record Save() const;

  FitSummary Summary(const Snapshot& snapshot) const;
  // Returns the share of its `weight` that a member keeps, and does not give to the overall model.
  double Trust(const MemberInfo& member, double weight, double chance_of_known) const;

  std::optional<Model> overall;
  // This has each member's trust on rows of its own domain, by its name.
  std::map<std::string, double> trust_when_known;
  std::optional<Lessons> lessons;
};

using FitPtr = std::shared_ptr<const PoolFit>;

}  // namespace poolwise
