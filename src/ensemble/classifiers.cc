#include "ensemble/classifiers.h"

#include <algorithm>

#include "learners/boosting/boosted_trees.h"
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

ScorerPtr LoadClassifier(const Record& record, std::size_t dimension, std::size_t binned,
                         std::size_t classes) {
  const auto& kind = record.GetOne<std::string>("kind");
  if (kind == "panel") return std::make_shared<BinaryEnsemble>(record, dimension, classes);
  if (kind == "stack") return std::make_shared<Stack>(record, dimension, classes);
  if (kind == "log_pool")
    return std::make_shared<ProductOfExperts>(record, dimension, binned, classes);
  if (kind == "boosted_trees") return std::make_shared<BoostedTrees>(record, binned, classes);
  ScorerPtr scorer = LoadLearnerScorer(record, dimension);
  RequireStored(scorer->outputs() == classes, "classifier");
  return scorer;
}

BinaryEnsemble::Member BinaryEnsemble::Member::Whole(ScorerPtr scorer,
                                                     std::span<const Validation> validations) {
  return {std::move(scorer), Map(Iota(validations.size()), [&](std::size_t i) {
            return CalibratedOutput{i, i, validations[i].sigmoid};
          })};
}

BinaryEnsemble::BinaryEnsemble(std::size_t classes, bool against_rest, std::vector<Member> members)
    : classes_(classes), against_rest_(against_rest), members_(std::move(members)) {}

BinaryEnsemble::BinaryEnsemble(const Record& record, std::size_t dimension, std::size_t classes)
    : classes_(classes), against_rest_(record.GetFlag("against_rest")) {
  for (const Record& stored : record.Get<Record>("members")) {
    Member& member = members_.emplace_back();
    member.scorer = LoadLearnerScorer(stored.GetOne<Record>("scorer"), dimension);
    const Indices outputs = stored.GetIndices("outputs", member.scorer->outputs());
    const Indices voters = stored.GetIndices("duels", tasks());
    const auto& slopes = stored.Get<float>("slopes", outputs.size());
    const auto& offsets = stored.Get<float>("offsets", outputs.size());
    RequireStored(voters.size() == outputs.size(), "duels");
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      member.calibrated.push_back({outputs[i], voters[i], {slopes[i], offsets[i]}});
    }
  }
  RequireStored(
      members_.size() > 1 || (members_.size() == 1 && members_[0].scorer->outputs() == tasks()),
      "panel");
}

Matrix<float> BinaryEnsemble::Vote(const Block& block) const {
  Matrix<float> wins(tasks(), block.lanes.padded());
  Matrix<float> leads(wins.rows(), wins.columns());
  std::vector<float> voters(tasks());
  for (const Member& member : members_) {
    Matrix<float> scores = member.scorer->Score(block);
    for (const CalibratedOutput& output : member.calibrated) {
      const std::span<float> own = scores[output.output];
      simd::ApplySigmoid(output.sigmoid.slope, output.sigmoid.offset, own);
      simd::AddScaled(1, own, wins[output.task]);
      for (std::size_t i = 0; i < own.size(); ++i) leads[output.task][i] += own[i] > 0.5F ? 1 : -1;
      ++voters[output.task];
    }
  }
  for (std::size_t task = 0; task < tasks(); ++task) {
    const float margin = voters[task] > 1 ? 0.01F : 0;
    for (std::size_t i = 0; i < wins.columns(); ++i) {
      const float lead = leads[task][i];
      wins[task][i] = std::clamp(wins[task][i] / voters[task], lead > 0 ? 0.5F + margin : 0,
                                 lead < 0 ? 0.5F - margin : 1);
    }
  }
  return wins;
}

Matrix<float> BinaryEnsemble::Score(const Block& block) const {
  Matrix<float> wins;
  if (members_.size() == 1) {
    wins = members_.front().scorer->Score(block);
    for (const CalibratedOutput& output : members_.front().calibrated) {
      simd::ApplySigmoid(output.sigmoid.slope, output.sigmoid.offset, wins[output.output]);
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

Record BinaryEnsemble::Save() const {
  const auto save = [](const Member& member) {
    Record record;
    record.PutOne("scorer", member.scorer->Save())
        .PutIndices("outputs", Map(member.calibrated,
                                   [](const CalibratedOutput& output) { return output.output; }))
        .PutIndices("duels", Map(member.calibrated,
                                 [](const CalibratedOutput& output) { return output.task; }))
        .Put("slopes", Map(member.calibrated,
                           [](const CalibratedOutput& output) { return output.sigmoid.slope; }))
        .Put("offsets", Map(member.calibrated,
                            [](const CalibratedOutput& output) { return output.sigmoid.offset; }));
    return record;
  };
  Record record = RecordOfKind("panel");
  record.PutCount("against_rest", against_rest_).Put("members", Map(members_, save));
  return record;
}

std::size_t BinaryEnsemble::stored_rows() const {
  return StoredRows(Map(members_, [](const Member& member) { return member.scorer; }));
}

Stack::Stack(const Record& record, std::size_t dimension, std::size_t classes)
    : bases_(Map(record.Get<Record>("bases"),
                 [&](const Record& base) { return LoadLearnerScorer(base, dimension); })),
      meta_(LoadClassifier(record.GetOne<Record>("meta"), TotalOutputs(bases_), 0, classes)) {}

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

ProductOfExperts::ProductOfExperts(const Record& record, std::size_t dimension, std::size_t binned,
                                   std::size_t classes)
    : members_(Map(record.Get<Record>("members"),
                   [&](const Record& member) {
                     return LoadClassifier(member, dimension, binned, classes);
                   })),
      weights_(record.Get<float>("weights", members_.size())),
      biases_(record.Get<float>("biases", classes)),
      regresses_(record.Has("regresses")) {}

Matrix<float> ProductOfExperts::Score(const Block& block) const {
  Matrix<float> logits(outputs(), block.lanes.padded());
  for (std::size_t label = 0; label < outputs(); ++label)
    std::ranges::fill(logits[label], biases_[label]);
  for (std::size_t i = 0; i < members_.size(); ++i) {
    Matrix<float> probabilities = members_[i]->Score(block);
    if (!regresses_) simd::LogWithFloor(kFloor, probabilities.cells());
    simd::AddScaled(weights_[i], probabilities.cells(), logits.cells());
  }
  if (!regresses_) simd::Softmax(logits);
  return logits;
}

Record ProductOfExperts::Save() const {
  Record record = RecordOfKind("log_pool");
  record.Put("members", SaveAll(members_)).Put("weights", weights_).Put("biases", biases_);
  if (regresses_) record.PutCount("regresses", true);
  return record;
}

std::size_t ProductOfExperts::stored_rows() const { return StoredRows(members_); }

}  // namespace poolwise
