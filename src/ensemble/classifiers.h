// The three ways in which scorers combine into class probabilities, one of which serves regression
// too.
#pragma once

#include <span>
#include <vector>

#include "ensemble/calibration.h"
#include "learners/scorer.h"

namespace poolwise {

// Reads back any whole classifier.
// Its blocks will have `dimension` encoded numbers and `binned` features of bins.
ScorerPtr LoadClassifier(const Record& record, std::size_t dimension, std::size_t binned,
                         std::size_t classes);

// Calibrated tasks, coupled if they are pairs and normalised if they are against the rest. Where
// several learners sit on a task, their mean probability counts, moved to their majority's side.
class BinaryEnsemble : public Scorer {
 public:
  struct CalibratedOutput {
    std::size_t output;  // of the member's scorer
    std::size_t task;
    Sigmoid sigmoid;
  };
  struct Member {
    // A scorer that has an output for each task, seated on all of them.
    static Member Whole(ScorerPtr scorer, std::span<const Validation> validations);

    ScorerPtr scorer;
    std::vector<CalibratedOutput> calibrated;
  };

  BinaryEnsemble(std::size_t classes, bool against_rest, std::vector<Member> members);
  BinaryEnsemble(const Record& record, std::size_t dimension, std::size_t classes);

  const std::vector<Member>& members() const { return members_; }
  std::size_t outputs() const override { return classes_; }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;
  std::size_t stored_rows() const override;

 private:
  std::size_t tasks() const { return against_rest_ ? classes_ : classes_ * (classes_ - 1) / 2; }
  Matrix<float> Vote(const Block& block) const;

  std::size_t classes_;
  bool against_rest_;
  std::vector<Member> members_;
};

// ODOAO: a classifier whose columns are the labels, as -1 or 1, that other scorers give.
class Stack : public Scorer {
 public:
  Stack(std::vector<ScorerPtr> bases, ScorerPtr meta)
      : bases_(std::move(bases)), meta_(std::move(meta)) {}
  Stack(const Record& record, std::size_t dimension, std::size_t classes);
  static float Label(float score) { return score > 0 ? 1 : -1; }

  std::size_t outputs() const override { return meta_->outputs(); }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;
  std::size_t stored_rows() const override;

 private:
  std::vector<ScorerPtr> bases_;
  ScorerPtr meta_;
};

// softmax(sum of weight * log(probability + floor) + bias). With no members it is a constant. In a
// regression the experts are normal densities, whose product has the mean sum of weight * output +
// bias.
class ProductOfExperts : public Scorer {
 public:
  // Keeps one member's mistaken certainty from outvoting all the others.
  static constexpr float kFloor = 0.003F;

  ProductOfExperts(std::vector<ScorerPtr> members, std::vector<float> weights,
                   std::vector<float> biases, Task task = Task::kClassify)
      : members_(std::move(members)),
        weights_(std::move(weights)),
        biases_(std::move(biases)),
        regresses_(task == Task::kRegress) {}
  ProductOfExperts(const Record& record, std::size_t dimension, std::size_t binned,
                   std::size_t classes);

  std::size_t outputs() const override { return biases_.size(); }
  Matrix<float> Score(const Block& block) const override;
  Record Save() const override;
  std::size_t stored_rows() const override;

 private:
  std::vector<ScorerPtr> members_;
  std::vector<float> weights_;
  std::vector<float> biases_;
  bool regresses_;
};

}  // namespace poolwise
