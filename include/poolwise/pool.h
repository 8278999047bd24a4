// A pool is a set of models, each with a fingerprint of its training rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/assess.h"
#include "poolwise/batch.h"
#include "poolwise/blend.h"
#include "poolwise/mmd.h"
#include "poolwise/model.h"
#include "poolwise/ranking.h"

namespace poolwise {

enum class Sampling : std::uint8_t { kHerded, kRandom };
template <>
inline constexpr std::array kNames<Sampling>{"herded", "random"};

// An option that is unset takes the pool's stored value, or the default in a new pool.
struct PoolOptions {
  // Returns the settings of MMDSEL as published: a random fifth of the rows, no scaling, one kernel
  // width, and prediction by the best model alone.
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

// The kind says what runs a member's model. Pool files store it by number, so a new one goes last.
enum class ModelKind : std::uint8_t { kNative, kExternal };
template <>
inline constexpr std::array kNames<ModelKind>{"native", "external"};

struct AddOptions {
  enum class Source : std::uint8_t {
    kTrain,     // Train a model, if the rows have labels.
    kGiven,     // Use `model`.
    kExternal,  // The model is another tool's. The caller runs it, and `uri` says where it lives.
    kNone,      // Store only the fingerprint.
  };
  Source source = Source::kTrain;
  TrainOptions train;  // Its seed also draws the fingerprint.
  std::optional<Model> model;
  std::string uri;
  // An external model can predict these classes, besides the labels that come with its rows.
  std::vector<std::string> classes;
  LabelType label_type = LabelType::kText;
  bool replace = false;
  // These two, `keep_rows` and `order` are stored with the pool, and hold until they are set again.
  std::optional<bool> no_rows;
  std::optional<bool> overall;
  // If these rows are only part of a data set, this lists the classes of the whole. A few rows of
  // many classes would otherwise be taken for a regression target.
  std::vector<std::string> known_classes;
  std::optional<std::size_t> keep_rows;
  std::vector<std::string> order;
  bool append = false;
  bool fit = true;  // `AddByDomain` ends by fitting the pool. `Add` never does.

  std::vector<Option> Declare() {
    return {
        {uri,
         {.name = "uri",
          .help = "Where another tool's model lives. The pool keeps this, and never that model.",
          .value = "TEXT"}},
        {replace, {.name = "replace", .help = "Replace members of the same name."}},
        {append,
         {.name = "append",
          .help = "Add the rows to the sample of a member of the same name, and train it again."}},
        {keep_rows,
         {.name = "keep_rows",
          .help = "The most labelled rows that a member stores, for the pool to fit itself on. "
                  "Unless given, it is a million for a member that is trained here, and none for "
                  "any other. The pool remembers it."}},
        {no_rows,
         {.name = "no_rows",
          .help = "Store moments in place of training rows. That allows only learners that keep "
                  "none, needs the linear or the polynomial kernel, and pins the pool. The pool "
                  "remembers it.",
          .flag = "--no-rows",
          .off_flag = "--with-rows"}},
        {overall,
         {.name = "overall",
          .help = "Train one more model on the rows of all the domains, which joins every blend. "
                  "The pool remembers it.",
          .flag = "--overall",
          .off_flag = "--no-overall"}},
        {order,
         {.name = "order",
          .help = "The domains from the oldest to the newest, if their names are not dates. The "
                  "pool remembers it.",
          .value = "A,B,..."}},
        {fit,
         {.name = "fit",
          .help = "Fit the pool at once. A pool that needs a fit gets it when it next predicts.",
          .off_flag = "--no-fit"}},
    };
  }
};
template <>
inline constexpr std::array kNames<AddOptions::Source>{"train", "given", "external", "none"};

// A pool remembers these options from its adds. One that was never given is unset.
struct PoolSettings {
  static PoolSettings Of(const AddOptions& options) {
    return {options.keep_rows, options.no_rows,      options.overall,
            options.order,     options.train.metric, options.train.positive};
  }
  // Takes over those of `given` that are set.
  void Update(const PoolSettings& given);

  std::optional<std::size_t> keep_rows;
  std::optional<bool> no_rows;
  std::optional<bool> overall;
  std::vector<std::string> order;
  std::optional<Metric> metric;
  std::string positive;
};

struct MemberInfo {
  std::string name;
  std::string uri;
  std::size_t rows = 0;
  // These count the training rows that can be read back from the fingerprint and from the model.
  std::size_t fingerprint_rows = 0;
  std::size_t model_rows = 0;
  bool has_model = false;
  ModelKind kind = ModelKind::kNative;
  bool has_overall = false;
  bool learned = false;         // It is true if a stream added the member.
  std::size_t sample_rows = 0;  // It stores this many labelled rows for the pool's fit.
};

struct PoolInfo {
  // Returns how many training rows can at most be read back from the members.
  std::size_t StoredRows() const;
  // A pool has no task until a member has brought labels or a model.
  std::optional<Task> task() const {
    return classes.empty() && label_type != LabelType::kContinuous
               ? std::nullopt
               : std::optional(TaskOf(label_type));
  }

  Schema schema;
  PoolOptions options;  // Every option is set, except perhaps `fingerprint_size`.
  bool pinned = false;
  std::vector<std::string> classes;
  LabelType label_type = LabelType::kText;
  std::vector<MemberInfo> models;  // They are sorted by name.
  PoolSettings settings;
};

// Says what a pool learned about itself. Its trials predict each of its domains from the others.
struct FitSummary {
  // With fewer domains than this there are no trials.
  static constexpr std::size_t kMinDomains = 3;

  std::size_t sampled_members = 0;
  std::size_t sample_rows = 0;
  bool has_overall = false;
  std::size_t tested_domains = 0;
  bool ordered = false;  // Each domain was predicted only from earlier ones.
  // On a new domain the members get this share of the weight, and the overall model the rest.
  double member_share = 0;
  // These are mean accuracies on the tested domains, without the corrections and with them. A
  // skewed batch has class shares that are far from the usual ones.
  double unadapted = 0;
  double adapted = 0;
  double skewed_unadapted = 0;
  double skewed_adapted = 0;
  // In a regression the first two are RMSEs, and no batch is skewed.
  Task task = Task::kClassify;
};

class Catalog;

// Copies share one pool. Any number of threads and processes may use a pool at once: each change is
// made whole or not at all, and each query sees one state.
class Pool {
 public:
  // Makes an empty pool in memory.
  explicit Pool(const PoolOptions& options = {});
  // Opens a pool file. If it does not exist, it is created only by the first add.
  explicit Pool(const std::filesystem::path& path, const PoolOptions& options = {},
                const Runtime& runtime = {});
  // These two convert between the bytes of a pool file and a pool in memory.
  static Pool Parse(std::string_view bytes, const PoolOptions& options = {});
  std::string Serialize(const Runtime& runtime = {}) const;
  // Returns the bytes of a pool that ranks as this one does, but has none of its samples. With
  // `fitted` it also predicts as this one does.
  std::string SerializeWithoutSamples(bool fitted, const Runtime& runtime = {}) const;
  // Returns an empty pool in memory with these columns and settings, for members that will be
  // merged back.
  Pool WithoutMembers(const Runtime& runtime = {}) const;
  // Returns whether the file starts as a pool file does.
  static bool Recognizes(const std::filesystem::path& path);

  // A pool has no schema until the first add.
  std::optional<Schema> schema(const Runtime& runtime = {}) const;
  std::vector<std::string> classes(const Runtime& runtime = {}) const;
  LabelType label_type(const Runtime& runtime = {}) const;
  std::optional<Task> task(const Runtime& runtime = {}) const;
  PoolInfo Info(const Runtime& runtime = {}) const;
  // Throws FileError if the pool's file or folder cannot be written. Every add checks this first.
  void RequireWritable() const;

  void Add(const std::string& name, const Dataset& data, const AddOptions& options = {},
           const Runtime& runtime = {});
  // Adds a member for each value of `data.domains`, trained in parallel, and returns their names.
  std::vector<std::string> AddByDomain(const Dataset& data, const AddOptions& options = {},
                                       const Runtime& runtime = {});
  // Erases the members' rows from the file, and with them the fit and any model that saw those.
  void Remove(const std::vector<std::string>& names, const Runtime& runtime = {});
  // Copies every member of `other`.
  void Merge(const Pool& other, bool replace = false, const Runtime& runtime = {});
  // Changes the settings that are set in `settings`, without adding a member.
  void Configure(const PoolSettings& settings, const Runtime& runtime = {});
  // Trains the overall model, runs the trials and stores the result, unless that is up to date.
  // Changing the members makes it stale, and the next prediction then does this first.
  FitSummary Fit(const Runtime& runtime = {});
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
  // Calls `Choose` and then `Blend::Predict`.
  Predictions Predict(const Table& batch, const BlendOptions& options = {},
                      const Runtime& runtime = {}) const;
  // Predicts a table that may hold several batches, or some known labels.
  GroupedPredictions PredictBy(const Table& batch, const BatchColumns& columns,
                               const BlendOptions& options = {}, const Runtime& runtime = {},
                               Outputs outputs = Outputs::kProbabilities) const;
  // Says how far the predictions can be trusted, for the one batch or for each of `columns.by`.
  std::vector<Assessment> Assess(const Table& batch, const BatchColumns& columns = {},
                                 const BlendOptions& options = {},
                                 const Runtime& runtime = {}) const;
  // Returns the places of the rows that are most worth labelling, each batch's best first.
  std::vector<std::size_t> Suggest(const Table& batch, const BatchColumns& columns = {},
                                   const SuggestOptions& suggest = {},
                                   const BlendOptions& options = {},
                                   const Runtime& runtime = {}) const;
  // Summarises one part of a batch for `Batch::FromSummaries`. The part starts at `first_row` of
  // the batch's `total_rows`.
  std::string Summarize(const Table& part, std::size_t first_row, std::size_t total_rows,
                        const Runtime& runtime = {}) const;

 private:
  friend const std::shared_ptr<Catalog>& CatalogOf(const Pool& pool);

  std::shared_ptr<Catalog> catalog_;
};

}  // namespace poolwise
