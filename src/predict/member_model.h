// Every kind of member predicts through this one interface.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/set_calibration.h"
#include "model/decision_rule.h"
#include "model/target_scale.h"
#include "pool/snapshot.h"

namespace poolwise {

// A member's model, loaded and ready to run. It never needs the pool's file again.
class MemberModel {
 public:
  virtual ~MemberModel() = default;

  // Returns the classes that it is known to predict. Another tool's model may predict more.
  virtual const std::vector<std::string>& classes() const = 0;
  // Returns whether it must be given the caller's rows all at once, and not a block at a time.
  virtual bool needs_whole_batch() const { return false; }
  // It has no rows unless poolwise held some out when it trained the model.
  virtual SetCalibration sets() const { return {}; }
  virtual DecisionRule rule() const { return {}; }
  // These two are for regression. Another tool's model has no bounds, and gives no spreads.
  virtual TargetBounds bounds() const { return {}; }
  virtual std::vector<double> Spreads(const Table& /*rows*/, std::span<const double> /*values*/,
                                      const Context& /*context*/) const {
    return {};
  }
  // `rows` has the pool's columns. Cells that had to be filled in are counted in `tally`.
  virtual Predictions Predict(const Table& rows, const ExternalModels& external,
                              EncodingTally& tally, const Context& context) const = 0;
};

using MemberModelPtr = std::shared_ptr<const MemberModel>;

bool CanRun(const MemberInfo& member, const ExternalModels& external);
// Loads a member's own model or, with `overall`, the overall model that saw its rows.
MemberModelPtr LoadMemberModel(const Snapshot& snapshot, std::size_t member, bool overall,
                               const Context& context);
MemberModelPtr AsMemberModel(Model model);

// Runs a model without notices or progress.
Predictions PredictQuietly(const MemberModel& model, const Table& rows, const Context& context);

}  // namespace poolwise
