// A backtest shows whether a pool would have helped on one's own labelled history.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/pool.h"

namespace poolwise {

// A scheme says which members may predict a domain's test rows.
enum class Scheme : std::uint8_t {
  kWithin,    // All of them may, as for a domain that the pool knows.
  kLeaveOut,  // All but the domain's own may, as for a new domain.
  kPast,      // Only the members of earlier domains may.
};
template <>
inline constexpr std::array kNames<Scheme>{"within", "leave-out", "past"};

struct BacktestOptions {
  std::optional<Scheme> scheme;
  PoolOptions pool;
  TrainOptions train;
  std::optional<std::size_t> batch_rows;
  std::optional<std::size_t> max_rows;
  std::optional<double> class_skew;
  std::vector<std::string> order;
  std::optional<std::size_t> keep_rows;
  Adapt adapt = Adapt::kAuto;

  std::vector<Option> Declare() {
    return {
        {scheme,
         {.name = "scheme",
          .help = "Predict a domain with all the members, with the other domains' or with the "
                  "earlier domains'. Unless given, it is past if the domains have an order, and "
                  "otherwise leave-out."}},
        {order,
         {.name = "order",
          .help = "The domains from the oldest to the newest, if their names are not dates.",
          .value = "A,B,..."}},
        {batch_rows,
         {.name = "batch_rows",
          .help = "The rows in a batch. Unless given, a new domain is one batch, and a known or a "
                  "skewed one is cut into batches of 100.",
          .flag = "--batch",
          .min = 1}},
        {keep_rows, {.name = "keep_rows", .help = "The most labelled rows that a member stores."}},
        {adapt, kAdaptOption},
        {max_rows,
         {.name = "max_rows", .help = "Train on at most this many rows of a domain.", .min = 1}},
        {class_skew,
         {.name = "skew",
          .help = "Redraw each batch with class shares from a Dirichlet distribution of this "
                  "concentration.",
          .field = "class_skew",
          .value = "A",
          .above_min = true}},
    };
  }
};

struct BacktestResult {
  struct Strategy {
    // It is blend, best, uniform, newest, everything, hindsight, unadapted or majority.
    // A regression has mean in place of the last, and its accuracies are NaN.
    std::string name;
    double accuracy = 0;            // It is the mean over the domains.
    std::vector<double> by_domain;  // It has an accuracy for each of `domains`.
    // These are the same two under `metric`. A domain that does not define it has NaN.
    double score = accuracy;
    std::vector<double> scores = by_domain;
  };
  // A lead is a mean gain in the metric, with its 95% interval over the domains.
  struct Lead {
    double mean = 0;
    double low = -1;
    double high = 1;
  };

  // Returns how far the rule that `combine` names is ahead of another strategy.
  Lead LeadOver(std::string_view strategy) const;
  // Names the strategy that gives every row the same answer.
  const char* baseline() const { return TaskOf(metric) == Task::kRegress ? "mean" : "majority"; }

  Scheme scheme = Scheme::kWithin;
  // Such a pool predicts by this rule unless it is told otherwise.
  Combine combine = Combine::kBlend;
  std::vector<std::string> domains;  // These were tested. The oldest comes first.
  std::size_t batches = 0;
  std::vector<Strategy> strategies;
  std::vector<std::string> order;  // This has all the domains, in the order that was used.
  // This is the one that training was given, or else one that suits the class shares.
  Metric metric = Metric::kAccuracy;
  ScoreCard card;  // It scores the rule that `combine` names, on all the tested rows together.
};

// Builds and fits a pool without each domain in turn, and predicts that domain without its labels.
// The scheme `within` instead trains on 70% of each domain's rows, and predicts the rest. Unless
// dates or `order` say otherwise, domains that are numbered are ordered by their numbers, and
// others as they first appear.
BacktestResult Backtest(const Dataset& data, const BacktestOptions& options = {},
                        const Runtime& runtime = {});

}  // namespace poolwise
