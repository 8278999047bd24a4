// What a stream does with labels.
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

  // Checks the pool against the labels once enough have gathered, and may add to it.
  void Take(RawRow row, const StreamParts& stream, const Context& context);
  // After the library has lost its members to a change of columns.
  void StartAgain(const StreamParts& stream, const Context& context);
  bool just_reviewed() const { return reviewed_at_ == labels_; }
  Experts CurrentExperts(const Snapshot& snapshot, const Context& context) const;
  NeighborMemory& memory() { return memory_; }

 private:
  using enum Experts::Expert;
  // Nothing if the pool fits the fresh labels; otherwise how many of the latest rows to learn from.
  std::optional<std::size_t> Review(const StreamParts& stream, const Context& context);
  void Train(std::size_t rows, const StreamParts& stream, const Context& context);

  TrainOptions options_;
  RawRows recent_;
  RawRows reservoir_;
  std::size_t labels_ = 0;
  // Each is the label count at which it last happened.
  std::size_t reviewed_at_ = 0;
  std::size_t trained_at_ = 0;
  std::size_t history_at_ = 0;
  std::size_t state_began_at_ = 0;
  std::string best_member_;
  std::optional<Model> history_;
  NeighborMemory memory_;
  std::array<double, kCount> errors_{};  // running means
  double usual_error_ = 0.05;
};

}  // namespace poolwise
