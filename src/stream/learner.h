// What a stream does with labels.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "pool/blend.h"
#include "stream/library.h"
#include "stream/rows.h"

namespace poolwise {

// The window cannot see a change in the labelling rule, and one state's rows may be too few to
// learn from. So two more models have a say, each by its recent errors: the member that fits the
// latest labels best, and a model of a sample of all the labels so far.
struct Advice {
  // Mixes them into the blend's predictions.
  Predictions Apply(Predictions blended, const Table& rows, const Context& context) const;

  std::array<std::optional<Model>, 2> models;
  std::array<double, 2> weights{};
};

class StreamLearner {
 public:
  struct Surroundings {
    RowCodec& codec;
    Library& library;
    Tracker& tracker;
    LabelType label_type;
  };

  explicit StreamLearner(TrainOptions options) : options_(std::move(options)) {}
  StreamLearner(TrainOptions options, const Record& record, RowCodec& codec);
  Record Save(const RowCodec& codec) const;

  // Checks the pool against the labels once enough have gathered, and may add to it.
  void Take(RawRow row, const Surroundings& around, const Context& context);
  bool just_reviewed() const { return reviewed_at_ == labels_; }
  Advice Advise(const Snapshot& snapshot) const;

 private:
  enum Expert : std::uint8_t { kBlend, kFavourite, kHistory };
  // Nothing if the pool fits the fresh labels; otherwise how many of the latest rows to learn from.
  std::optional<std::size_t> Review(const Surroundings& around, const Context& context);
  void Train(std::size_t rows, const Surroundings& around, const Context& context);

  TrainOptions options_;
  RawRows recent_;
  RawRows reservoir_;
  std::size_t labels_ = 0;
  // Each is the label count at which it last happened.
  std::size_t reviewed_at_ = 0;
  std::size_t trained_at_ = 0;
  std::size_t history_at_ = 0;
  std::size_t state_began_at_ = 0;
  std::string favourite_;
  std::optional<Model> history_;
  std::array<double, 3> errors_{};  // running means
  double usual_error_ = 0.05;
};

}  // namespace poolwise
