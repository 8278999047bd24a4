// A blend is what a pool chooses for one batch: models, their weights, and corrections.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/model.h"
#include "poolwise/ranking.h"

namespace poolwise {

// These are the rules by which a pool weights its members for a batch.
enum class Combine : std::uint8_t {
  kBlend,    // Fit the mixture of members and classes that best matches the batch.
  kBest,     // Use only the first member in the ranking.
  kSoftmax,  // Weight by exp(-score / temperature).
  kRank,     // Weight by one over the place in the ranking.
  kUniform,
};
template <>
inline constexpr std::array kNames<Combine>{"blend", "best", "softmax", "rank", "uniform"};

enum class Adapt : std::uint8_t { kAuto, kOff };
template <>
inline constexpr std::array kNames<Adapt>{"auto", "off"};

inline constexpr OptionSpec kAdaptOption{
    .name = "adapt",
    .help =
        "Whether a blend is corrected for the rows at hand, as far as that gained on the "
        "pool's own domains."};

struct BlendOptions {
  std::optional<Combine> combine;
  Score score = Score::kMmd;
  std::optional<std::size_t> top;
  ExternalModels external;
  Adapt adapt = Adapt::kAuto;
  Decision decision;

  std::vector<Option> Declare() {
    return {
        {combine,
         {.name = "combine",
          .help = "How the members are weighted. Unless given, it is blend, or best in a pool made "
                  "with the paper's preset."}},
        {score, kScoreOption},
        {top, {.name = "top", .help = "Use at most this many members.", .value = "K", .min = 1}},
        {adapt, kAdaptOption},
    };
  }
};

// Says whether a blend was corrected for its batch, and if not, why.
struct Adaptation {
  enum class Outcome : std::uint8_t {
    kOff,          // It was turned off, or the rule is not `blend`.
    kFewDomains,   // Too few of the members have samples to learn corrections from.
    kNoGain,       // No correction gained on the pool's own domains.
    kUnsupported,  // The pool has too many columns or classes, or the blend has foreign models.
    kSmallBatch,
    kKnownDomain,  // The batch is like domains that the pool has members for.
    kAdapted,
  };

  Outcome outcome = Outcome::kOff;
  double strength = 0;  // This share of the learned corrections was applied.
  // The full corrections added this much accuracy on ordinary batches of the pool's own domains.
  double trial_gain = 0;
  std::size_t tested_domains = 0;
  Task task = Task::kClassify;  // In a regression, the gain is the share by which the RMSE fell.
};
template <>
inline constexpr std::array kNames<Adaptation::Outcome>{
    "off", "few_domains", "no_gain", "unsupported", "small_batch", "known_domain", "adapted"};

// A blend gives the same predictions whether its batch is passed whole or in parts.
class Blend {
 public:
  struct Share {
    std::string name;  // It is empty for an overall model.
    std::string uri;
    double weight = 0;
  };

  // The heaviest comes first, and the weights sum to 1.
  const std::vector<Share>& shares() const;
  const Adaptation& adaptation() const;
  const Novelty& novelty() const;
  const Schema& schema() const;
  // Returns the classes that the pool had when the blend was chosen.
  const std::vector<std::string>& classes() const;
  // Only models that have weight are run.
  Predictions Predict(const Table& rows, const ExternalModels& external = {},
                      const Runtime& runtime = {}, Outputs outputs = Outputs::kProbabilities) const;

  // Saves the weights but not the models, for `Pool::RestoreBlend` on a copy of the pool. The bytes
  // may hold a few hundred of the batch's rows.
  std::string Serialize() const;

 private:
  friend class Pool;
  struct State;
  explicit Blend(std::shared_ptr<const State> state) : state_(std::move(state)) {}

  std::shared_ptr<const State> state_;
};

// Holds what a caller knows about a table's rows, apart from their features. Each column has an
// entry for every row, and any entry may be missing.
struct BatchColumns {
  // The rows of each value are a batch of their own. Those with no value are one more.
  std::optional<Column> by;
  // These labels are for the scores that need them, or for an assessment's real accuracy.
  std::optional<Column> labels;
  // These labels are taken as true, and correct the predictions for the rest of their batch.
  std::optional<Column> known;
  // An assessment scores these earlier predictions, in place of the pool's present ones.
  std::optional<Column> given;
};

struct SuggestOptions {
  // The rows are chosen from a random sample of this many, so no more can be asked for.
  static constexpr std::size_t kMaxRows = 2000;

  std::size_t count = 20;

  std::vector<Option> Declare() {
    return {{count,
             {.name = "n",
              .help = "Choose this many rows from each batch.",
              .field = "count",
              .flag = "-n",
              .min = 1,
              .max = kMaxRows}}};
  }
};

// Holds the predictions for a table whose rows came from several batches.
struct GroupedPredictions {
  struct Group {
    std::string name;  // It is empty for the rows that had no value.
    std::size_t rows = 0;
    Adaptation adaptation;
    Novelty novelty;
    std::size_t known_rows = 0;
  };

  // Says which groups set off the alarm, and why the first did. It is empty if none did.
  std::string Alarm() const;

  Predictions predictions;  // They are in the order of the table's rows.
  std::vector<Group> groups;
};

}  // namespace poolwise
