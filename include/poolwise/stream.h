// A stream predicts rows as they arrive, with models that a sliding window of rows chooses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/pool.h"

namespace poolwise {

struct StreamOptions {
  // Throws OptionError.
  void Validate() const;

  std::size_t window = 100;
  std::optional<std::size_t> patience;
  bool route_only = false;
  bool learn = false;
  std::size_t label_delay = 0;
  std::size_t max_models = 20;
  // A stream trains often, so by default it uses only quick learners.
  TrainOptions train{.learners = {"lda", "extra_trees"}, .trees = 32, .folds = 3};
  Adapt adapt = Adapt::kAuto;

  std::vector<Option> Declare() {
    return {
        {window,
         {.name = "window",
          .help = "The latest rows, which choose the models.",
          .min = 1,
          .max = 1e6}},
        {patience,
         {.name = "patience",
          .help = "The rows for which a challenger must lead before it is reported. Unless given, "
                  "it is 40% of the window."}},
        {adapt, kAdaptOption},
        {route_only, {.name = "route_only", .help = "Report models and events, but run no model."}},
        {learn,
         {.name = "learn",
          .help = "When labels arrive that nothing in the pool fits, train a model and add it to "
                  "the pool."}},
        {label_delay,
         {.name = "label_delay",
          .help = "Use a label that comes with its row only this many rows later."}},
        {max_models,
         {.name = "max_models",
          .help = "Beyond this many learned models, remove the longest unused. No other member is "
                  "ever removed.",
          .min = 1}},
    };
  }
};

struct StreamEvent {
  enum class Kind : std::uint8_t { kSwitched, kNovel, kModelAdded, kModelRemoved };
  Kind kind = Kind::kSwitched;
  std::size_t row = 0;  // Rows are counted from 1.
  std::string model;
  std::string detail;
};
template <>
inline constexpr std::array kNames<StreamEvent::Kind>{"switched", "novel", "model_added",
                                                      "model_removed"};

struct StreamOutput {
  // Where `models` is empty, a row's probabilities are all zero and its label means nothing. In a
  // regression its value is NaN.
  Predictions predictions;
  // This names the reported model at each row. The name is empty for a row with no usable cell, and
  // while the pool is empty.
  std::vector<std::string> models;
  std::vector<StreamEvent> events;
};

struct StreamSummary {
  struct Stretch {
    std::size_t first_row = 0;  // Rows are counted from 1.
    std::string model;
  };
  std::size_t rows = 0;
  std::size_t switches = 0;
  std::size_t alarms = 0;
  std::size_t models_added = 0;
  // This lists the reported models in order. On a very long stream, the shortest stretches are
  // merged into the ones before them.
  std::vector<Stretch> timeline;
};

// A stream works on its own copy of the pool, so other writers cannot disturb it. If it learns, it
// also changes the pool that it was given, at the end of each call. Its output does not depend on
// how the rows are divided into calls. Only one thread may use it at a time.
//
// A call that is cancelled leaves the stream as it was before the call. A call of a few rows is not
// cancelled, but runs to its end.
class Stream {
 public:
  // Bookmarks hold what the caller wants to keep with a checkpoint, such as where its output ended.
  using Bookmarks = std::map<std::string, std::string>;

  explicit Stream(const Pool& pool, const StreamOptions& options = {}, const Runtime& runtime = {});
  // Continues exactly where `Checkpoint` was called. The window must be the same.
  Stream(const Pool& pool, const StreamOptions& options, std::string_view checkpoint,
         const Runtime& runtime = {});
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  // A stream that began with an empty pool has no schema until it has seen rows.
  const std::optional<Schema>& schema() const;
  LabelType label_type() const;
  // Returns the classes that get a probability. A stream that learns may meet more.
  std::vector<std::string> classes() const;
  // Returns whether the pool now differs from the stream's copy, as it may after a checkpoint.
  // Members that a stream learned do not count.
  bool PoolHasChanged(const Runtime& runtime = {}) const;
  const StreamSummary& summary() const;

  // Predicts each row from those before it and itself. No row's own label is used for it.
  StreamOutput Process(const Dataset& rows, const Runtime& runtime = {});
  // Learns from labels that arrive apart from their rows. The window does not move.
  std::vector<StreamEvent> Learn(const Dataset& rows, const Runtime& runtime = {});
  // Returns the window's MMD^2 to every member, with the best first.
  std::vector<RankedModel> Scores(const Runtime& runtime = {});

  // A checkpoint holds the pool and recent rows, so keep it as private as those.
  std::string Checkpoint(const Bookmarks& bookmarks = {}) const;
  // Returns the bookmarks of the checkpoint that the stream was made from.
  const Bookmarks& bookmarks() const { return bookmarks_; }
  // Returns how many rows of `input` to skip. That is all the rows processed from the last input if
  // this one starts with the same rows, and otherwise zero. Pass null if it cannot be read twice.
  std::size_t StartInput(TableReader* input);
  // Counts rows that were answered after the checkpoint and cannot be read again, so that the row
  // numbers of later events still match the output.
  void CountRows(std::size_t rows);

 private:
  class State;
  // Runs `work` on the state. Undoes it if it is cancelled, and otherwise updates the pool.
  void Advance(std::size_t rows, const Runtime& runtime,
               const std::function<void(const Runtime&)>& work);

  std::unique_ptr<State> state_;
  Bookmarks bookmarks_;
};

}  // namespace poolwise
