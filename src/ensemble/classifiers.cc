#include "ensemble/classifiers.h"

#include <algorithm>

#include "learners/learner.h"
#include "simd/logistic.h"
#include "simd/probabilities.h"
#include "simd/products.h"

namespace poolwise {
namespace {

std::vector<Record> SaveAll(const std::vector<ScorerPtr>& scorers) {
  return Map(scorers, [](const ScorerPtr& scorer) { return scorer->Save(); });
}

std::size_t StoredRows(const std::vector<ScorerPtr>& scorers) {
  std::size_t rows = 0;
  for (const ScorerPtr& scorer : scorers) rows += scorer->stored_rows();
  return rows;
}

std::size_t TotalOutputs(const std::vector<ScorerPtr>& scorers) {
  std::size_t outputs = 0;
  for (const ScorerPtr& scorer : scorers) outputs += scorer->outputs();
  return outputs;
}

}  // namespace

ScorerPtr LoadClassifier(const Record& record, std::size_t dimension, std::size_t classes) {
  const auto& kind = record.GetOne<std::string>("kind");
  if (kind == "panel") return std::make_shared<Panel>(record, dimension, classes);
  if (kind == "stack") return std::make_shared<Stack>(record, dimension, classes);
  if (kind == "log_pool") return std::make_shared<LogPool>(record, dimension, classes);
  ScorerPtr scorer = LoadLearnerScorer(record, dimension);
  RequireStored(scorer->outputs() == classes, "classifier");
  return scorer;
}

Panel::Member Panel::Member::Whole(ScorerPtr scorer, std::span<const Trial> trials) {
  return {std::move(scorer),
          Map(Iota(trials.size()), [&](std::size_t i) { return Seat{i, i, trials[i].sigmoid}; })};
}

Panel::Panel(std::size_t classes, bool against_rest, std::vector<Member> members)
    : classes_(classes), against_rest_(against_rest), members_(std::move(members)) {}

Panel::Panel(const Record& record, std::size_t dimension, std::size_t classes)
    : classes_(classes), against_rest_(record.GetCount("against_rest", true)) {
  for (const Record& stored : record.Get<Record>("members")) {
    Member& member = members_.emplace_back();
    member.scorer = LoadLearnerScorer(stored.GetOne<Record>("scorer"), dimension);
    const Indices outputs = stored.GetIndices("outputs", member.scorer->outputs());
    const Indices seated = stored.GetIndices("duels", duels());
    const auto& slopes = stored.Get<float>("slopes", outputs.size());
    const auto& offsets = stored.Get<float>("offsets", outputs.size());
    RequireStored(seated.size() == outputs.size(), "duels");
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      member.seats.push_back({outputs[i], seated[i], {slopes[i], offsets[i]}});
    }
  }
  RequireStored(
      members_.size() > 1 || (members_.size() == 1 && members_[0].scorer->outputs() == duels()),
      "panel");
}

Matrix<float> Panel::Vote(const Block& block) const {
  Matrix<float> wins(duels(), block.lanes.padded());
  Matrix<float> leads(wins.rows(), wins.columns());
  std::vector<float> seated(duels());
  for (const Member& member : members_) {
    Matrix<float> scores = member.scorer->Score(block);
    for (const Seat& seat : member.seats) {
      const std::span<float> own = scores[seat.output];
      simd::ApplySigmoid(seat.sigmoid.slope, seat.sigmoid.offset, own);
      simd::AddScaled(1, own, wins[seat.duel]);
      for (std::size_t i = 0; i < own.size(); ++i) leads[seat.duel][i] += own[i] > 0.5F ? 1 : -1;
      ++seated[seat.duel];
    }
  }
  for (std::size_t duel = 0; duel < duels(); ++duel) {
    const float margin = seated[duel] > 1 ? 0.01F : 0;
    for (std::size_t i = 0; i < wins.columns(); ++i) {
      const float lead = leads[duel][i];
      wins[duel][i] = std::clamp(wins[duel][i] / seated[duel], lead > 0 ? 0.5F + margin : 0,
                                 lead < 0 ? 0.5F - margin : 1);
    }
  }
  return wins;
}

Matrix<float> Panel::Score(const Block& block) const {
  Matrix<float> wins;
  if (members_.size() == 1) {
    wins = members_.front().scorer->Score(block);
    for (const Seat& seat : members_.front().seats) {
      simd::ApplySigmoid(seat.sigmoid.slope, seat.sigmoid.offset, wins[seat.output]);
    }
  } else {
    wins = Vote(block);
  }
  if (against_rest_) {
    simd::LogWithFloor(1e-12F, wins.cells());
    simd::Softmax(wins);
    return wins;
  }
  Matrix<float> probabilities(classes_, wins.columns());
  simd::CouplePairs(wins, probabilities);
  return probabilities;
}

Record Panel::Save() const {
  const auto save = [](const Member& member) {
    Record record;
    record.PutOne("scorer", member.scorer->Save())
        .PutIndices("outputs", Map(member.seats, [](const Seat& seat) { return seat.output; }))
        .PutIndices("duels", Map(member.seats, [](const Seat& seat) { return seat.duel; }))
        .Put("slopes", Map(member.seats, [](const Seat& seat) { return seat.sigmoid.slope; }))
        .Put("offsets", Map(member.seats, [](const Seat& seat) { return seat.sigmoid.offset; }));
    return record;
  };
  Record record = RecordOfKind("panel");
  record.PutCount("against_rest", against_rest_).Put("members", Map(members_, save));
  return record;
}

std::size_t Panel::stored_rows() const {
  return StoredRows(Map(members_, [](const Member& member) { return member.scorer; }));
}

Stack::Stack(const Record& record, std::size_t dimension, std::size_t classes)
    : bases_(Map(record.Get<Record>("bases"),
                 [&](const Record& base) { return LoadLearnerScorer(base, dimension); })),
      meta_(LoadClassifier(record.GetOne<Record>("meta"), TotalOutputs(bases_), classes)) {}

Matrix<float> Stack::Score(const Block& block) const {
  Matrix<float> labels(block.rows.rows(), TotalOutputs(bases_));
  std::size_t column = 0;
  for (const ScorerPtr& base : bases_) {
    const Matrix<float> scores = base->Score(block);
    for (std::size_t output = 0; output < scores.rows(); ++output, ++column) {
      for (std::size_t row = 0; row < labels.rows(); ++row)
        labels[row][column] = Label(scores[output][row]);
    }
  }
  return meta_->Score(Block(labels));
}

Record Stack::Save() const {
  Record record = RecordOfKind("stack");
  record.Put("bases", SaveAll(bases_)).PutOne("meta", meta_->Save());
  return record;
}

std::size_t Stack::stored_rows() const { return StoredRows(bases_); }

LogPool::LogPool(const Record& record, std::size_t dimension, std::size_t classes)
    : members_(
          Map(record.Get<Record>("members"),
              [&](const Record& member) { return LoadClassifier(member, dimension, classes); })),
      weights_(record.Get<float>("weights", members_.size())),
      biases_(record.Get<float>("biases", classes)) {}

Matrix<float> LogPool::Score(const Block& block) const {
  Matrix<float> logits(outputs(), block.lanes.padded());
  for (std::size_t label = 0; label < outputs(); ++label)
    std::ranges::fill(logits[label], biases_[label]);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Matrix<float> probabilities = members_[i]->Score(block);
    simd::LogWithFloor(kFloor, probabilities.cells());
    simd::AddScaled(weights_[i], probabilities.cells(), logits.cells());
  }
  simd::Softmax(logits);
  return logits;
}

Record LogPool::Save() const {
  Record record = RecordOfKind("log_pool");
  record.Put("members", SaveAll(members_)).Put("weights", weights_).Put("biases", biases_);
  return record;
}

std::size_t LogPool::stored_rows() const { return StoredRows(members_); }

}  // namespace poolwise
