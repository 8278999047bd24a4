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
template <>
inline constexpr std::array kNames<Sampling>{"herded", "random"};

enum class Combine : std::uint8_t {
  kBlend,    // the mixture of models and classes that best matches the batch, row by row
  kBest,     // the first in the ranking
  kSoftmax,  // by exp(-score / temperature)
  kRank,     // by one over the place in the ranking
  kUniform,
};
template <>
inline constexpr std::array kNames<Combine>{"blend", "best", "softmax", "rank", "uniform"};

// What is unset comes from the pool, or for a new pool from the defaults.
struct PoolOptions {
  // MMDSEL as published: a random fifth of the rows, unscaled, one width, and the best model.
  static PoolOptions Paper();
  // Throws OptionError.
  void Validate() const;

  std::optional<Kernel> kernel;  // The first add fixes it.
  std::optional<bool> standardize;
  std::optional<bool> size_correction;
  std::optional<bool> weigh_columns;
  std::optional<Sampling> sampling;
  std::optional<double> fingerprint_size;
  std::optional<Combine> combine;

  static PoolOptions Defaults() {
    return {.kernel = Kernel(),
            .standardize = true,
            .size_correction = true,
            .weigh_columns = false,
            .sampling = Sampling::kHerded,
            .combine = Combine::kBlend};
  }

  // A pool file stores each of these under the name of its field.
  std::vector<Option> Declare() {
    return {
        {standardize, kScaleOption},
        {size_correction,
         {.name = "size_correction",
          .help = "Offset the biased estimator's penalty on small fingerprints.",
          .off_flag = "--no-size-correction",
          .fixed = true}},
        {weigh_columns,
         {.name = "weigh_columns",
          .help = "Discount the columns that tell no members or classes apart.",
          .fixed = true}},
        {sampling,
         {.name = "fingerprint",
          .help = "How a fingerprint's rows are chosen.",
          .field = "sampling"}},
        {fingerprint_size,
         {.name = "fingerprint_size",
          .help = "A fingerprint's rows, or below 1 their share of the training rows. Unless "
                  "given, it is 100, or 3 for each class if that is more.",
          .flag = "--size",
          .max = 1e9,
          .above_min = true}},
        {combine,
         {.name = "combine",
          .help = "How the members are weighted, unless a prediction says otherwise.",
          .reach = OptionSpec::Reach::kCppOnly}},
    };
  }
};

// What runs a member's model. Pool files store these by number, so a new one goes last.
enum class ModelKind : std::uint8_t { kNative, kExternal };
template <>
inline constexpr std::array kNames<ModelKind>{"native", "external"};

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
  bool no_rows = false;
  bool overall = true;
  // Classes of the whole data set, if these rows are only a part of it. A few rows of many classes
  // would otherwise be taken for a regression target.
  std::vector<std::string> known_classes;

  std::vector<Option> Declare() {
    return {
        {uri,
         {.name = "uri",
          .help = "Where another tool's model lives. The pool keeps this, and never that model.",
          .value = "TEXT"}},
        {replace, {.name = "replace", .help = "Replace members of the same name."}},
        {no_rows,
         {.name = "no_rows",
          .help = "Store moments in place of training rows, and train only learners that keep "
                  "none. This needs the linear or the polynomial kernel, and pins the pool."}},
        {overall,
         {.name = "overall",
          .help = "Train one more model on the rows of all the domains, which joins every blend.",
          .off_flag = "--no-overall"}},
    };
  }
};
template <>
inline constexpr std::array kNames<AddOptions::Source>{"train", "given", "external", "none"};

struct MemberInfo {
  std::string name;
  std::string uri;
  std::size_t rows = 0;
  // Training rows that can be read back from the fingerprint, and from the model.
  std::size_t fingerprint_rows = 0;
  std::size_t model_rows = 0;
  bool has_model = false;
  ModelKind kind = ModelKind::kNative;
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
  Score score = Score::kMmd;
  std::optional<std::size_t> top;
  ExternalModels external;

  std::vector<Option> Declare() {
    return {
        {combine,
         {.name = "combine",
          .help = "How the members are weighted. Unless given, it is blend, or best in a pool made "
                  "with the paper's preset."}},
        {score, kScoreOption},
        {top, {.name = "top", .help = "Use at most this many members.", .value = "K", .min = 1}},
    };
  }
};

class Catalog;

// The models that one batch chose, and their weights. It predicts the batch in any pieces.
class Blend {
 public:
  struct Share {
    std::string name;  // empty for a model of all the rows of an `AddByDomain`
    std::string uri;
    double weight = 0;
  };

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

 private:
  friend class Pool;
  struct State;
  explicit Blend(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

// Copies share one pool. Any number of threads and processes may use a pool at once: each change is
// made whole or not at all, and each query sees one state.
class Pool {
 public:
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

 private:
  friend const std::shared_ptr<Catalog>& CatalogOf(const Pool& pool);

  std::shared_ptr<Catalog> catalog_;
};

}  // namespace poolwise
