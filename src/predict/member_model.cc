// To add a kind of member, write a class here and add a case to each of the two switches.
#include "predict/member_model.h"

#include "base/fail.h"
#include "model/parts.h"
#include "model/prediction_sum.h"
#include "model/spread.h"
#include "predict/stored_fit.h"
#include "table/labels.h"

namespace poolwise {
namespace {

class NativeModel : public MemberModel {
 public:
  explicit NativeModel(Model model) : model_(std::move(model)) {}

  const std::vector<std::string>& classes() const override { return model_.classes(); }
  SetCalibration sets() const override { return model_.parts().sets; }
  DecisionRule rule() const override { return model_.parts().rule.value_or(DecisionRule()); }
  TargetBounds bounds() const override { return model_.parts().scale.bounds; }
  std::vector<double> Spreads(const Table& rows, std::span<const double> values,
                              const Context& context) const override {
    return PredictSpreads(model_.parts(), rows, values, context);
  }
  Predictions Predict(const Table& rows, const ExternalModels& /*external*/, EncodingTally& tally,
                      const Context& context) const override {
    return poolwise::Predict(model_.parts(), rows, tally, context);
  }

 private:
  Model model_;
};

// Stands for another tool's model, which the caller runs.
class ExternalModel : public MemberModel {
 public:
  ExternalModel(const Snapshot& snapshot, std::size_t member, const Context& context)
      : info_(snapshot.info(member)),
        regresses_(snapshot.regresses()),
        classes_(snapshot.LoadFingerprint(member, context).output_classes) {
    SortClasses(classes_, snapshot.label_type());
  }

  const std::vector<std::string>& classes() const override { return classes_; }
  // Python gives such a model the user's own frame, which cannot be cut into blocks here.
  bool needs_whole_batch() const override { return true; }

  Predictions Predict(const Table& rows, const ExternalModels& external, EncodingTally& /*tally*/,
                      const Context& /*context*/) const override {
    if (!external.predict) FailToRun(info_);
    Predictions predictions = external.predict(info_.name, info_.uri, rows);
    if (regresses_) {
      if (predictions.values.size() != rows.rows() || !std::isfinite(Sum(predictions.values)))
        Fail<DataError>("{} did not give a finite number for each row.", Quoted(info_.name));
      return {.label_type = LabelType::kContinuous, .values = std::move(predictions.values)};
    }
    if (predictions.classes.empty()) predictions.classes = classes_;
    constexpr double kRounding = 1e-6;
    if (predictions.classes.empty() ||
        predictions.probabilities.size() != rows.rows() * predictions.classes.size() ||
        !std::ranges::all_of(predictions.probabilities,
                             [](double p) { return p >= 0 && p <= 1 + kRounding; })) {
      Fail<DataError>("{} did not give a probability for each row and each of its classes.",
                      Quoted(info_.name));
    }
    predictions.labels.resize(rows.rows());
    ChooseLabels(predictions);
    return predictions;
  }

  [[noreturn]] static void FailToRun(const MemberInfo& member) {
    Fail<DataError>("{} has no model that can be run here.", Quoted(member.name));
  }

 private:
  MemberInfo info_;
  bool regresses_;
  std::vector<std::string> classes_;
};

}  // namespace

bool CanRun(const MemberInfo& member, const ExternalModels& external) {
  switch (member.kind) {
    case ModelKind::kNative:
      return member.has_model;
    case ModelKind::kExternal:
      return external.can_run ? external.can_run(member.name, member.uri)
                              : static_cast<bool>(external.predict);
  }
  return false;
}

MemberModelPtr LoadMemberModel(const Snapshot& snapshot, std::size_t member, bool overall,
                               const Context& context) {
  const MemberInfo& info = snapshot.info(member);
  switch (overall ? ModelKind::kNative : info.kind) {
    case ModelKind::kNative:
      if (!overall && !info.has_model) break;
      if (overall && info.sample_rows > 0) {
        const FitPtr fit = FitOf(snapshot, context);
        RequireStored(fit->overall.has_value(), "fit");
        return AsMemberModel(*fit->overall);
      }
      return AsMemberModel(snapshot.model(member, overall, context));
    case ModelKind::kExternal:
      return std::make_shared<ExternalModel>(snapshot, member, context);
  }
  ExternalModel::FailToRun(info);
}

MemberModelPtr AsMemberModel(Model model) {
  return std::make_shared<NativeModel>(std::move(model));
}

Predictions PredictQuietly(const MemberModel& model, const Table& rows, const Context& context) {
  EncodingTally ignored;
  return model.Predict(rows, {}, ignored, Context(context, 0));
}

}  // namespace poolwise
