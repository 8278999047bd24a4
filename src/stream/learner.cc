#include "stream/learner.h"

#include <cmath>

#include "model/parts.h"
#include "model/target.h"

namespace poolwise {
namespace {

constexpr std::size_t kRecentRows = Recall::kLengths.back();
constexpr std::size_t kReservoirRows = 5000;
constexpr std::size_t kLeastFresh = 10;
constexpr std::size_t kMostFresh = 100;
// An expert with this much more error than another gets 1/e of its weight.
constexpr double kErrorScale = 0.25;
// Training waits for a fifth more labels than the last model had, or this many. Until then, recall
// has the newest.
constexpr std::size_t kLongestRest = 300;
// A leap in the error from under the first to over the second marks a new rule, to which older
// labels do not belong. A stream that is always hard to predict needs all the labels it has.
constexpr double kSettledError = 0.15;
constexpr double kBrokenError = 0.5;

double ErrorOf(const Predictions& predictions, const RawRows& rows) {
  const auto wrong = [&](std::size_t i) { return predictions.label(i) != rows[i].label; };
  return static_cast<double>(std::ranges::count_if(Iota(rows.size()), wrong)) /
         static_cast<double>(rows.size());
}

RawRows Last(const RawRows& rows, std::size_t count) {
  return {rows.end() - static_cast<std::ptrdiff_t>(std::min(count, rows.size())), rows.end()};
}

}  // namespace

Advice StreamLearner::Advise(const Snapshot& snapshot, const Context& context) const {
  Advice advice;
  advice.models[kHistory] = history_;
  if (const auto favourite = snapshot.Find(favourite_))
    advice.models[kFavourite] = snapshot.model(snapshot.entry(*favourite).model, context);
  for (std::size_t i = 0; i < kExperts; ++i) {
    const bool present = i == kBlend || advice.models[i] || (i == kRecall && !recall_.empty());
    advice.weights[i] = present ? std::exp(-errors_[i] / kErrorScale) : 0;
  }
  Normalize(advice.weights);
  return advice;
}

void StreamLearner::Take(RawRow row, const Surroundings& around, const Context& context) {
  ++labels_;
  if (reservoir_.size() < kReservoirRows) {
    reservoir_.push_back(row);
  } else if (const std::size_t slot = Random(options_.seed).Fork(labels_).Below(labels_);
             slot < kReservoirRows) {
    reservoir_[slot] = row;
  }
  recall_.Learn(row, around.codec);
  recent_.push_back(std::move(row));
  if (recent_.size() > kRecentRows) recent_.pop_front();
  if (labels_ - reviewed_at_ < std::clamp<std::size_t>(reviewed_at_ / 30, kLeastFresh, kMostFresh))
    return;
  const std::optional<std::size_t> rows = Review(around, context);
  reviewed_at_ = labels_;
  if (rows) Train(*rows, around, context);
}

void StreamLearner::StartAgain(const Surroundings& around, const Context& context) {
  history_.reset();
  history_at_ = 0;
  if (trained_at_ > 0) Train(labels_ - state_began_at_, around, context);
}

std::optional<std::size_t> StreamLearner::Review(const Surroundings& around,
                                                 const Context& context) {
  const SnapshotPtr snapshot = around.library.Current(context);
  const auto has_model = [&](std::size_t i) { return static_cast<bool>(snapshot->entry(i).model); };
  if (!snapshot || std::ranges::none_of(Iota(snapshot->size()), has_model)) return labels_;

  const RawRows fresh = Last(recent_, labels_ - reviewed_at_);
  const Table rows = around.codec.Features(fresh);
  const Blend blend = ChooseBlend(snapshot, rows, {}, Context(context, 0));
  const Predictions blended = blend.state().Predict(rows, {}, Context(context, 0));
  const Advice advice = Advise(*snapshot, context);
  const auto error_of = [&](const Model& model) {
    return ErrorOf(PredictQuietly(model, rows, context), fresh);
  };
  std::array<double, kExperts> errors{};
  errors.fill(ErrorOf(blended, fresh));
  for (std::size_t i = 0; i < kExperts; ++i) {
    if (advice.models[i]) errors[i] = error_of(*advice.models[i]);
    errors_[i] += 0.3 * (errors[i] - errors_[i]);
  }
  errors_[kRecall] = recall_.error();

  const double noise =
      std::sqrt(usual_error_ * (1 - usual_error_) / static_cast<double>(fresh.size()));
  const double tolerated = usual_error_ + 0.5 * noise + 0.005;
  double least = std::min(errors[kBlend], errors[kFavourite]);
  const bool new_class = std::ranges::any_of(
      fresh, [&](const RawRow& row) { return !Contains(snapshot->classes(), row.label); });
  const bool broke = usual_error_ < kSettledError && least > kBrokenError && !new_class;
  usual_error_ +=
      std::max(0.05, static_cast<double>(fresh.size()) / static_cast<double>(labels_) / 2) *
      (least - usual_error_);
  // A state may have come back that looks like another but has its own rule.
  for (std::size_t k = 0; k < blend.state().voters.size() && least > tolerated; ++k) {
    const double error = error_of(*blend.state().models[k]);
    if (blend.state().voters[k].overall || error > tolerated - 2 * noise) continue;
    favourite_ = blend.shares()[k].name;
    errors_[kFavourite] = least = error;
  }
  if (!favourite_.empty() && errors[kFavourite] <= errors[kBlend])
    around.library.MarkUsed(favourite_, around.tracker.summary().rows);

  if (broke && least > tolerated) state_began_at_ = reviewed_at_;
  const std::size_t learned_from = trained_at_ - std::min(trained_at_, state_began_at_);
  if (labels_ - trained_at_ < std::min(learned_from / 5, kLongestRest)) return std::nullopt;
  // A model that was learned from few rows is worth learning again from more.
  const bool outgrown = learned_from > 0 && learned_from < kRecentRows && least > 0;
  if (least <= tolerated && !new_class && !outgrown) return std::nullopt;
  return labels_ - state_began_at_;
}

void StreamLearner::Train(std::size_t rows, const Surroundings& around, const Context& context) {
  const Context quiet(context, 0);
  const auto fit = [&](const Dataset& data) {
    return Training(data, options_, quiet).Fit(options_, quiet);
  };
  const auto labelled = [&](const RawRows& raw) {
    Dataset data = around.codec.Labelled(raw);
    data.label_type = around.label_type;
    return data;
  };
  const Dataset state = labelled(Last(recent_, rows));
  // The latest labels may all be of classes that were given no weight.
  if (const auto weights = WithClassWeights(state, options_.class_weights).weights;
      !weights.empty() && Sum(weights) == 0) {
    return;
  }
  const Model model = fit(state);
  favourite_ = around.library.Add(state, model, around.tracker, quiet);
  recall_.Refill(model.parts().encoder, recent_, around.codec);
  errors_[kFavourite] = std::min(errors_[kFavourite], usual_error_);
  trained_at_ = labels_;
  if (state.features.rows() < labels_ && labels_ >= history_at_ + history_at_ / 4) {
    history_ = fit(labelled(reservoir_));
    history_at_ = labels_;
  }
}

StreamLearner::StreamLearner(TrainOptions options, const Record& record, RowCodec& codec)
    : options_(std::move(options)),
      recent_(codec.Load(record.GetOne<Record>("recent"))),
      reservoir_(codec.Load(record.GetOne<Record>("reservoir"))),
      labels_(record.GetCount("labels")),
      reviewed_at_(record.GetCount("reviewed_at", labels_)),
      trained_at_(record.GetCount("trained_at", labels_)),
      history_at_(record.GetCount("history_at", labels_)),
      state_began_at_(record.GetCount("state_began_at", labels_)),
      favourite_(record.GetOne<std::string>("favourite")),
      recall_(record.GetOne<Record>("recall"), recent_, codec),
      usual_error_(record.GetOne<double>("usual_error")) {
  std::ranges::copy(record.Get<double>("errors", errors_.size()), errors_.begin());
  if (record.Has("history")) history_ = Model::Parse(record.GetOne<std::string>("history"));
}

Record StreamLearner::Save(const RowCodec& codec) const {
  Record record;
  record.PutOne("recent", codec.Save(recent_))
      .PutOne("reservoir", codec.Save(reservoir_))
      .PutCount("labels", labels_)
      .PutCount("reviewed_at", reviewed_at_)
      .PutCount("trained_at", trained_at_)
      .PutCount("history_at", history_at_)
      .PutCount("state_began_at", state_began_at_)
      .PutOne("favourite", favourite_)
      .PutOne("recall", recall_.Save())
      .PutOne("usual_error", usual_error_)
      .Put("errors", std::vector(errors_.begin(), errors_.end()));
  if (history_) record.PutOne("history", history_->Serialize());
  return record;
}

}  // namespace poolwise
