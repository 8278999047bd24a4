#include "stream/learner.h"

#include <cmath>

#include "model/parts.h"
#include "model/target.h"
#include "table/amounts.h"

namespace poolwise {
namespace {

// A new member is trained on at most this many of the latest labelled rows.
constexpr std::size_t kRecentRows = NeighborMemory::kLengths.back();
// The history model is trained on a uniform sample of all labels, of at most this size.
constexpr std::size_t kReservoirRows = 5000;
// The pool is reviewed each time that the labels have grown by a thirtieth, within these bounds.
// Frequent reviews see a change sooner, but cost more and judge by fewer labels.
constexpr std::size_t kMinFresh = 10;
constexpr std::size_t kMaxFresh = 100;
constexpr std::size_t kReviewGrowthDivisor = 30;
// An expert with this much more error than another gets 1/e of its weight.
constexpr double kErrorScale = 0.25;
// To bound its cost, training waits for a fifth as many new labels as the last model had, but never
// for more than `kMaxLabelsToWait`. Meanwhile `NeighborMemory` predicts from the new labels.
constexpr std::size_t kRetrainGrowthDivisor = 5;
constexpr std::size_t kMaxLabelsToWait = 300;
// The history model is trained again only once the labels have grown by a quarter.
constexpr std::size_t kHistoryGrowthDivisor = 4;
// A leap in the error from below `kSettledError` to above `kBrokenError` marks a new labelling
// rule, so older labels are left out of training. A stream that is always hard keeps them all.
constexpr double kSettledError = 0.15;
constexpr double kBrokenError = 0.5;
// Each review moves an expert's running error this far towards its error on the fresh labels. A
// higher rate follows a change sooner, and makes the weights noisier.
constexpr double kExpertErrorRate = 0.3;
// The usual error moves quickly while the labels are few, and never more slowly than this.
constexpr double kMinUsualErrorRate = 0.05;
// The pool still fits if its error exceeds the usual one by at most this many standard errors plus
// this margin. A wider tolerance trains fewer models, and reacts later.
constexpr double kToleratedStandardErrors = 0.5;
constexpr double kToleratedMargin = 0.005;
// One of several voters may do well by chance, so to become the best member it must beat the
// tolerated error by this many standard errors.
constexpr double kConvincingStandardErrors = 2;

Column TargetsOf(const RawRows& rows) {
  return Column::Numbers(
      "label", Map(rows, [](const RawRow& row) { return ParseNumber(row.label).value_or(0); }));
}

// A regression has no discriminant, and takes ridge regression as its quick linear learner.
TrainOptions OptionsFor(TrainOptions options, Task task) {
  if (task == Task::kRegress)
    std::ranges::replace(options.learners, std::string("lda"), std::string("ridge"));
  return options;
}

RawRows Last(const RawRows& rows, std::size_t count) {
  return {rows.end() - static_cast<std::ptrdiff_t>(std::min(count, rows.size())), rows.end()};
}

}  // namespace

// Always giving the mean of the recent targets scores about 1/2, as a guess between two classes
// does.
double StreamLearner::ErrorOf(const Predictions& predictions, const RawRows& rows) const {
  if (!predictions.regresses())
    return Mean(Map(Iota(rows.size()),
                    [&](std::size_t i) { return predictions.label(i) != rows[i].label ? 1 : 0; }));
  const Column targets = TargetsOf(rows);
  const double squares = Mean(Map(Iota(rows.size()), [&](std::size_t i) {
    return std::pow(predictions.values[i] - targets.number(i), 2);
  }));
  return squares > 0
             ? squares / (squares + std::pow(TargetScale(TargetsOf(recent_), {}).deviation, 2))
             : 0;
}

Experts StreamLearner::CurrentExperts(const Snapshot& snapshot, const Context& context) const {
  Experts experts;
  if (history_) experts.models[kHistory] = AsMemberModel(*history_);
  if (const auto best_member = snapshot.Find(best_member_))
    experts.models[kBestMember] =
        LoadMemberModel(snapshot, *best_member, /*overall=*/false, context);
  for (std::size_t i = 0; i < kCount; ++i) {
    const bool present = i == kBlend || experts.models[i] || (i == kNeighbors && !memory_.empty());
    // Squared errors differ by ratios and not by points, so a regression weighs by a power of them.
    const double weight = snapshot.regresses() ? std::pow(errors_[i] + 1e-9, -2)
                                               : std::exp(-errors_[i] / kErrorScale);
    experts.weights[i] = present ? weight : 0;
  }
  Normalize(experts.weights);
  return experts;
}

void StreamLearner::Take(RawRow row, const StreamParts& stream, const Context& context) {
  ++labels_;
  if (reservoir_.size() < kReservoirRows) {
    reservoir_.push_back(row);
  } else if (const std::size_t slot = Random(options_.seed).Fork(labels_).Below(labels_);
             slot < kReservoirRows) {
    reservoir_[slot] = row;
  }
  memory_.Learn(row, stream.codec);
  recent_.push_back(std::move(row));
  if (recent_.size() > kRecentRows) recent_.pop_front();
  if (labels_ - reviewed_at_ <
      std::clamp<std::size_t>(reviewed_at_ / kReviewGrowthDivisor, kMinFresh, kMaxFresh))
    return;
  const std::optional<std::size_t> rows = Review(stream, context);
  reviewed_at_ = labels_;
  if (rows) Train(*rows, stream, context);
}

void StreamLearner::StartAgain(const StreamParts& stream, const Context& context) {
  history_.reset();
  history_at_ = 0;
  if (trained_at_ > 0) Train(labels_ - state_began_at_, stream, context);
}

std::optional<std::size_t> StreamLearner::Review(const StreamParts& stream,
                                                 const Context& context) {
  const SnapshotPtr snapshot = stream.pool.Current(context);
  if (!snapshot || RunnableMembers(*snapshot, {}).empty()) return labels_;

  const RawRows fresh = Last(recent_, labels_ - reviewed_at_);
  const Table rows = stream.codec.Features(fresh);
  const Predictor blend(
      snapshot, PlanBatch(snapshot, rows, {.adapt = Adapt::kOff}, Context(context, 0)), context);
  const std::vector<Voter>& voters = blend.plan().voters;
  const Predictions blended = blend.Predict(rows, {}, Context(context, 0), Outputs::kLabels);
  const Experts experts = CurrentExperts(*snapshot, context);
  const auto error_of = [&](const MemberModel& model) {
    return ErrorOf(PredictQuietly(model, rows, context), fresh);
  };
  std::array<double, kCount> errors{};
  errors.fill(ErrorOf(blended, fresh));
  for (std::size_t i = 0; i < kCount; ++i) {
    if (experts.models[i]) errors[i] = error_of(*experts.models[i]);
    errors_[i] += kExpertErrorRate * (errors[i] - errors_[i]);
  }
  errors_[kNeighbors] = memory_.error();

  const double noise =
      std::sqrt(usual_error_ * (1 - usual_error_) / static_cast<double>(fresh.size()));
  const double tolerated = usual_error_ + kToleratedStandardErrors * noise + kToleratedMargin;
  double best_error = std::min(errors[kBlend], errors[kBestMember]);
  const bool new_class =
      !snapshot->regresses() && std::ranges::any_of(fresh, [&](const RawRow& row) {
        return !Contains(snapshot->classes(), row.label);
      });
  const bool broke = usual_error_ < kSettledError && best_error > kBrokenError && !new_class;
  usual_error_ += std::max(kMinUsualErrorRate,
                           static_cast<double>(fresh.size()) / static_cast<double>(labels_) / 2) *
                  (best_error - usual_error_);
  // An earlier state may have returned whose rows look like another's but whose labelling rule
  // differs, so each voter is also tested alone.
  for (std::size_t k = 0; k < voters.size() && best_error > tolerated; ++k) {
    const double error = error_of(*blend.models()[k]);
    if (voters[k].overall || error > tolerated - kConvincingStandardErrors * noise) continue;
    best_member_ = snapshot->info(voters[k].member).name;
    errors_[kBestMember] = best_error = error;
  }
  if (!best_member_.empty() && errors[kBestMember] <= errors[kBlend])
    stream.pool.MarkUsed(best_member_, stream.tracker.summary().rows);

  if (broke && best_error > tolerated) state_began_at_ = reviewed_at_;
  const std::size_t learned_from = trained_at_ - std::min(trained_at_, state_began_at_);
  if (labels_ - trained_at_ < std::min(learned_from / kRetrainGrowthDivisor, kMaxLabelsToWait))
    return std::nullopt;
  // A model that was learned from few rows is worth learning again from more.
  const bool outgrown = learned_from > 0 && learned_from < kRecentRows && best_error > 0;
  if (best_error <= tolerated && !new_class && !outgrown) return std::nullopt;
  return labels_ - state_began_at_;
}

void StreamLearner::Train(std::size_t rows, const StreamParts& stream, const Context& context) {
  const Context quiet(context, 0);
  const auto fit = [&](const Dataset& data) {
    const TrainOptions options = OptionsFor(options_, data.task());
    return Training(data, options, quiet).Fit(options, quiet);
  };
  const auto labelled = [&](const RawRows& raw) {
    Dataset data = stream.codec.Labelled(raw);
    data.label_type = stream.label_type;
    if (data.task() == Task::kRegress) data.labels = TargetsOf(raw);
    return data;
  };
  const Dataset state = labelled(Last(recent_, rows));
  // The latest labels may all be of classes that were given no weight.
  if (const auto weights = WithClassWeights(state, options_.class_weights).weights;
      !weights.empty() && Sum(weights) == 0) {
    return;
  }
  const Model model = fit(state);
  best_member_ = stream.pool.Add(state, model, stream.tracker, quiet);
  // The memory encodes raw rows, which the encoder of a model with steps cannot read. It votes
  // for classes, so a regression goes without it.
  const Model::Parts& parts = model.parts();
  if (!parts.regresses())
    memory_.Refill(parts.steps.empty() ? parts.encoder
                                       : Encoder(StatsOf(state.features), state.features,
                                                 parts.encoder.style(), quiet),
                   recent_, stream.codec);
  errors_[kBestMember] = std::min(errors_[kBestMember], usual_error_);
  trained_at_ = labels_;
  if (state.features.rows() < labels_ &&
      labels_ >= history_at_ + history_at_ / kHistoryGrowthDivisor) {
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
      best_member_(record.GetOne<std::string>("favourite")),
      memory_(record.GetOne<Record>("recall"), recent_, codec),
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
      .PutOne("favourite", best_member_)
      .PutOne("recall", memory_.Save())
      .PutOne("usual_error", usual_error_)
      .Put("errors", std::vector(errors_.begin(), errors_.end()));
  if (history_) record.PutOne("history", history_->Serialize());
  return record;
}

}  // namespace poolwise
