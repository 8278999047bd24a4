// Learns from a stream's labels: it scores the experts, and trains a member when the pool no longer
// fits. A "state" is a stretch of the stream that has one labelling rule.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "stream/experts.h"
#include "stream/neighbor_memory.h"
#include "stream/working_pool.h"

namespace poolwise {

class StreamLearner {
 public:
  struct StreamParts {
    RowCodec& codec;
    WorkingPool& pool;
    Tracker& tracker;
    LabelType label_type;
  };

  explicit StreamLearner(TrainOptions options) : options_(std::move(options)) {}
  StreamLearner(TrainOptions options, const Record& record, RowCodec& codec);
  Record Save(const RowCodec& codec) const;

  // Takes one labelled row. Once enough fresh labels have gathered, it checks the pool against them
  // and may add a member.
  void Take(RawRow row, const StreamParts& stream, const Context& context);
  // Call this after a change of columns has emptied the working pool. If a member had been learned,
  // it trains another in its place.
  void StartAgain(const StreamParts& stream, const Context& context);
  bool just_reviewed() const { return reviewed_at_ == labels_; }
  Experts CurrentExperts(const Snapshot& snapshot, const Context& context) const;
  NeighborMemory& memory() { return memory_; }

 private:
  using enum Experts::Expert;
  // Returns how many of the latest rows to train on, or nothing if no training is due.
  std::optional<std::size_t> Review(const StreamParts& stream, const Context& context);
  // Returns the share of `rows` that are wrong or, in a regression, a figure that stands in for it.
  double ErrorOf(const Predictions& predictions, const RawRows& rows) const;
  void Train(std::size_t rows, const StreamParts& stream, const Context& context);

  TrainOptions options_;
  RawRows recent_;
  RawRows reservoir_;
  std::size_t labels_ = 0;
  // Each of these holds the value that `labels_` had when that step last happened.
  std::size_t reviewed_at_ = 0;
  std::size_t trained_at_ = 0;
  std::size_t history_at_ = 0;
  std::size_t state_began_at_ = 0;
  std::string best_member_;
  std::optional<Model> history_;
  NeighborMemory memory_;
  std::array<double, kCount> errors_{};  // Each expert's error is a running mean.
  // The long-run error starts low, so that a pool which fits badly is noticed at once.
  static constexpr double kInitialUsualError = 0.05;
  double usual_error_ = kInitialUsualError;
};

}  // namespace poolwise
