// Rows in, predictions out, with the models chosen by a sliding window.
#pragma once

#include <cstddef>
#include <cstdint>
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
  // The rows for which a challenger must lead before it is reported; 40% of the window by default.
  std::optional<std::size_t> patience;
  // Follow the window and report models and events, but run no model.
  bool route_only = false;
  // When labels arrive that nothing in the pool fits, train a model and add it to the pool.
  bool learn = false;
  // A label that comes with its row is used only this many rows later.
  std::size_t label_delay = 0;
  // Beyond this many learned models, the longest unused is removed. No other member ever is.
  std::size_t most_learned = 20;
  // A stream trains often, so by default it uses only quick learners.
  TrainOptions train{.learners = {"lda", "extra_trees"}, .trees = 32, .folds = 3};
};

struct StreamEvent {
  enum class Kind : std::uint8_t { kSwitched, kNovel, kModelAdded, kModelRemoved };
  Kind kind = Kind::kSwitched;
  std::size_t row = 0;  // counted from 1
  std::string model;
  std::string detail;
};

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

// Works on its own copy of the pool, so other writers cannot disturb it, and writes what it learns
// to both. Its output does not depend on how the rows are cut into calls. For one thread at a time.
class Stream {
 public:
  explicit Stream(const Pool& pool, const StreamOptions& options = {});
  // Continues exactly where `Checkpoint` was called. The window must be the same.
  Stream(const Pool& pool, const StreamOptions& options, std::string_view checkpoint);
  Stream(Stream&&) noexcept;
  Stream& operator=(Stream&&) noexcept;
  ~Stream();

  // Nothing until an empty pool's stream has seen rows.
  const std::optional<Schema>& schema() const;
  LabelType label_type() const;
  // Whether the pool's members now differ from the copy's, as they may after a checkpoint.
  bool PoolHasChanged() const;
  const StreamSummary& summary() const;

  // Predicts each row from those before it and itself. No row's own label is used for it.
  StreamOutput Process(const Dataset& rows, const Runtime& runtime = {});
  // For labels that arrive apart from their rows. The window does not move.
  std::vector<StreamEvent> Learn(const Dataset& rows, const Runtime& runtime = {});
  // The window's MMD^2 to every member, the best first.
  std::vector<RankedModel> Scores(const Runtime& runtime = {});

  std::string Checkpoint() const;
  // Starts on an input. If it is the last one again, by the content of the rows that were
  // processed, returns how many to skip; otherwise zero. Null stands for an input that cannot be
  // read twice.
  std::size_t StartInput(TableReader* input);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace poolwise
