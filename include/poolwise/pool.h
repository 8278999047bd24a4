// A set of models, each with a fingerprint of its training rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/batch.h"
#include "poolwise/mmd.h"
#include "poolwise/model.h"
#include "poolwise/ranking.h"

namespace poolwise {

enum class Sampling : std::uint8_t { kHerded, kRandom };

enum class Combine : std::uint8_t {
  kBlend,    // the mixture of models and classes that best matches the batch, row by row
  kBest,     // the first in the ranking
  kSoftmax,  // by exp(-score / temperature)
  kRank,     // by one over the place in the ranking
  kUniform,
};

// What is unset comes from the pool, or for a new pool from the defaults.
struct PoolOptions {
  // MMDSEL as published: a random fifth of the rows, unscaled, one width, and the best model.
  static PoolOptions Paper();
  // Throws OptionError.
  void Validate() const;

  // The first add fixes these four.
  std::optional<Kernel> kernel;
  std::optional<bool> standardize;
  std::optional<bool> size_correction;
  // Weigh each column by how well it tells the models and their classes apart.
  std::optional<bool> weigh_columns;

  std::optional<Sampling> sampling;
  // Rows, or below 1 a share of the training rows. By default 100, or 3 for each class.
  std::optional<double> fingerprint_size;
  std::optional<Combine> combine;
};

struct AddOptions {
  enum class Source : std::uint8_t {
    kTrain,     // train one, if there are labels
    kGiven,     // `model`
    kExternal,  // another tool's: the caller runs it, and `uri` says where it lives
    kNone,
  };
  Source source = Source::kTrain;
  TrainOptions train;  // its seed also draws the fingerprint
  std::optional<Model> model;
  std::string uri;
  // What an external model can predict, beyond the labels that come with its rows.
  std::vector<std::string> classes;
  LabelType label_type = LabelType::kText;
  bool replace = false;
  // Store moments in place of rows, and train only learners that keep none. Pins the pool.
  bool no_rows = false;
  // For `AddByDomain`: also train one model on all the rows, which joins every blend.
  bool overall = true;
  // Classes of the whole data set, if these rows are only a part of it. A few rows of many classes
  // would otherwise be taken for a regression target.
  std::vector<std::string> known_classes;
};

struct MemberInfo {
  std::string name;
  std::string uri;
  std::size_t rows = 0;
  // Training rows that can be read back from the fingerprint, and from the model.
  std::size_t fingerprint_rows = 0;
  std::size_t model_rows = 0;
  bool has_model = false;
  bool external = false;
  bool has_overall = false;
  bool learned = false;  // by a stream
};

struct PoolInfo {
  Schema schema;
  PoolOptions options;  // all set but the size
  bool pinned = false;
  std::vector<std::string> classes;
  LabelType label_type = LabelType::kText;
  std::vector<MemberInfo> models;  // by name
};

struct BlendOptions {
  std::optional<Combine> combine;
  Score score = Score::kMmd;       // for best, softmax and rank
  std::optional<std::size_t> top;  // use at most this many models
  // Whether a member of another tool can be run. By default none can.
  std::function<bool(const std::string& name, const std::string& uri)> can_run;
};

// The models that one batch chose, and their weights. It predicts the batch in any pieces.
class Blend {
 public:
  struct Share {
    std::string name;  // empty for a model of all the rows of an `AddByDomain`
    std::string uri;
    double weight = 0;
  };
  struct State;
  explicit Blend(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  // The heaviest first. They sum to 1.
  const std::vector<Share>& shares() const;
  const Novelty& novelty() const;
  // The pool's classes when the blend was chosen.
  const std::vector<std::string>& classes() const;
  // Only models that have weight are run.
  Predictions Predict(const Table& rows, const ExternalModels& external = {},
                      const Runtime& runtime = {}, Outputs outputs = Outputs::kProbabilities) const;

  // The weights alone, for `Pool::RestoreBlend` on a copy of the pool elsewhere.
  std::string Serialize() const;

  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

// Copies share one pool. Any number of threads and processes may use a pool at once: each change is
// made whole or not at all, and each query sees one state.
class Pool {
 public:
  struct State;

  // In memory.
  explicit Pool(const PoolOptions& options = {});
  // A file that is not there is made by the first add, and by nothing else.
  explicit Pool(const std::filesystem::path& path, const PoolOptions& options = {},
                const Runtime& runtime = {});
  // An in-memory pool from the bytes of a pool file, and back.
  static Pool Parse(std::string_view bytes, const PoolOptions& options = {});
  std::string Serialize(const Runtime& runtime = {}) const;
  // An in-memory pool with these columns and settings, for members that will be merged back.
  Pool WithoutMembers(const Runtime& runtime = {}) const;
  // Whether the file starts as a pool does.
  static bool Recognizes(const std::filesystem::path& path);

  // Nothing until the first add.
  std::optional<Schema> schema(const Runtime& runtime = {}) const;
  std::vector<std::string> classes(const Runtime& runtime = {}) const;
  LabelType label_type(const Runtime& runtime = {}) const;
  PoolInfo Info(const Runtime& runtime = {}) const;
  // Throws FileError if the pool's file or folder cannot be written. Every add checks this first.
  void RequireWritable() const;

  void Add(const std::string& name, const Dataset& data, const AddOptions& options = {},
           const Runtime& runtime = {});
  // A member for each value of `data.domains`, trained in parallel. Returns their names.
  std::vector<std::string> AddByDomain(const Dataset& data, const AddOptions& options = {},
                                       const Runtime& runtime = {});
  // Erases the members' rows from the file, and with them any overall model that saw those.
  void Remove(const std::vector<std::string>& names, const Runtime& runtime = {});
  // Copies every member of `other`.
  void Merge(const Pool& other, bool replace = false, const Runtime& runtime = {});
  Model Export(const std::string& name, const Runtime& runtime = {}) const;
  // Freezes the scaling and the bandwidth, so that scores stay comparable as members come and go.
  void Pin(bool pinned = true, const Runtime& runtime = {});
  // Stores what queries derive from the members, which the first query otherwise computes.
  void Index(const Runtime& runtime = {});

  Ranking Rank(const Batch& batch, const RankOptions& options = {},
               const Runtime& runtime = {}) const;
  Blend Choose(const Batch& batch, const BlendOptions& options = {},
               const Runtime& runtime = {}) const;
  Blend RestoreBlend(std::string_view bytes, const Runtime& runtime = {}) const;
  // `Choose`, then `Blend::Predict`.
  Predictions Predict(const Table& batch, const BlendOptions& options = {},
                      const Runtime& runtime = {}) const;
  // Partial sums over the rows from `first_row` on, of a batch that has `total_rows` in all.
  std::string Summarize(const Table& part, std::size_t first_row, std::size_t total_rows,
                        const Runtime& runtime = {}) const;

  State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

}  // namespace poolwise
