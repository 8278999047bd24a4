#include "predict/value_rule.h"

#include "model/spread.h"

namespace poolwise {

ValueRule::ValueRule(const Plan& plan, std::span<const MemberModelPtr> models,
                     const Lessons::OfValues* lessons, std::span<const double> blended)
    : strength_(plan.adaptation.strength),
      chance_of_known_(plan.chance_of_known),
      batch_mean_(Mean(blended)) {
  if (lessons != nullptr) lessons_ = *lessons;
  if (!lessons_ || !lessons_->shrinkage) strength_ = 0;
  for (const MemberModelPtr& model : models)
    bounds_ = {std::min(bounds_.low, model->bounds().low),
               std::max(bounds_.high, model->bounds().high)};
  if (!plan.decision.coverage) return;

  // A model of too few rows for the coverage has no say in the reach.
  const double coverage = *plan.decision.coverage;
  double sum = 0;
  double weight = 0;
  for (std::size_t k = 0; k < models.size(); ++k) {
    const double reach = models[k]->sets().Reach(coverage);
    if (!std::isfinite(reach)) continue;
    sum += plan.voters[k].weight * reach;
    weight += plan.voters[k].weight;
  }
  if (!lessons_) {
    for (const MemberModelPtr& model : models) {
      if (weight == 0 || model->sets().rows() == 0) RequireRowsFor(coverage, model->sets());
    }
    reach_ = sum / weight;
    return;
  }
  RequireRowsFor(coverage, lessons_->unadapted.sets());
  const double if_new = std::lerp(lessons_->unadapted.sets().Reach(coverage),
                                  lessons_->adapted.sets().Reach(coverage), strength_);
  reach_ = weight > 0 ? std::lerp(if_new, sum / weight, chance_of_known_) : if_new;
}

void ValueRule::Apply(Predictions& predictions) const {
  if (strength_ > 0) {
    for (double& value : predictions.values)
      value = (*lessons_->shrinkage)(value, batch_mean_, strength_);
  }
  if (lessons_) {
    for (double& spread : predictions.spreads) {
      spread = std::lerp(lessons_->unadapted.Widen(spread, chance_of_known_),
                         lessons_->adapted.Widen(spread, chance_of_known_), strength_);
    }
  }
  Bound(predictions);
}

void ValueRule::Bound(Predictions& predictions) const {
  std::ranges::transform(predictions.values, predictions.values.begin(), bounds_);
  if (reach_) SetIntervals(*reach_, bounds_, predictions);
}

}  // namespace poolwise
