// Rows in, predictions out, with the models chosen by a sliding window.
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
  std::size_t row = 0;  // counted from 1
  std::string model;
  std::string detail;
};
template <>
inline constexpr std::array kNames<StreamEvent::Kind>{"switched", "novel", "model_added",
                                                      "model_removed"};

struct StreamOutput {
  // All zeros, and so with no meaningful label, where `models` is empty.
  Predictions predictions;
  // The reported model at each row. Empty for a row with no usable cell, and while the pool is
  // empty.
  std::vector<std::string> models;
  std::vector<StreamEvent> events;
};

struct StreamSummary {
  struct Stretch {
    std::size_t first_row = 0;  // counted from 1
    std::string model;
  };
  std::size_t rows = 0;
  std::size_t switches = 0;
  std::size_t alarms = 0;
  std::size_t models_added = 0;
  // The reported models. On a very long stream the shortest stretches are merged away.
  std::vector<Stretch> timeline;
};

// Works on its own copy of the pool, so other writers cannot disturb it. A stream that learns also
// changes the pool that it was given, at the end of each call. Its output does not depend on how
// the rows are cut into calls. For one thread at a time.
//
// A call that is cancelled leaves the stream as it was before the call. A call of a few rows is not
// cancelled, but runs to its end.
class Stream {
 public:
  // Whatever the caller wants to keep with a checkpoint, such as how far its output had got.
  using Bookmarks = std::map<std::string, std::string>;

  explicit Stream(const Pool& pool, const StreamOptions& options = {}, const Runtime& runtime = {});
  // Continues exactly where `Checkpoint` was called. The window must be the same.
  Stream(const Pool& pool, const StreamOptions& options, std::string_view checkpoint,
         const Runtime& runtime = {});
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  // Nothing until an empty pool's stream has seen rows.
  const std::optional<Schema>& schema() const;
  LabelType label_type() const;
  // Those that get a probability. A stream that learns may meet more.
  std::vector<std::string> classes() const;
  // Whether the pool's members now differ from the copy's, as they may after a checkpoint.
  bool PoolHasChanged(const Runtime& runtime = {}) const;
  const StreamSummary& summary() const;

  // Predicts each row from those before it and itself. No row's own label is used for it.
  StreamOutput Process(const Dataset& rows, const Runtime& runtime = {});
  // For labels that arrive apart from their rows. The window does not move.
  std::vector<StreamEvent> Learn(const Dataset& rows, const Runtime& runtime = {});
  // The window's MMD^2 to every member, the best first.
  std::vector<RankedModel> Scores(const Runtime& runtime = {});

  // It holds the pool and recent rows, so keep it as private as those.
  std::string Checkpoint(const Bookmarks& bookmarks = {}) const;
  // Those of the checkpoint that the stream was made from.
  const Bookmarks& bookmarks() const { return bookmarks_; }
  // Starts on an input. If it is the last one again, by the content of the rows that were
  // processed, returns how many to skip; otherwise zero. Null stands for an input that cannot be
  // read twice.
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
