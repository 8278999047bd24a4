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
  Scheme scheme = Scheme::kWithin;
  PoolOptions pool;
  TrainOptions train;
  std::size_t batch_rows = 100;
  std::optional<std::size_t> max_rows;
  std::optional<double> class_skew;

  std::vector<Option> Declare() {
    return {
        {scheme,
         {.name = "scheme",
          .help = "Predict a domain with all the members, with the other domains' or with the "
                  "earlier domains'."}},
        {batch_rows,
         {.name = "batch_rows", .help = "The rows in a batch.", .flag = "--batch", .min = 1}},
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
    std::string name;               // It is blend, best, uniform, newest, everything or hindsight.
    double accuracy = 0;            // It is the mean over the domains.
    std::vector<double> by_domain;  // It has an accuracy for each of `domains`.
  };
  Scheme scheme = Scheme::kWithin;
  // Such a pool predicts by this rule unless it is told otherwise.
  Combine combine = Combine::kBlend;
  std::vector<std::string> domains;  // These were tested. The oldest comes first.
  std::size_t batches = 0;
  std::vector<Strategy> strategies;
};

// Trains on 70% of each domain's rows, and predicts the rest in batches without their labels.
// Domains named by numbers or ISO dates are ordered by name, and others as they first appear.
BacktestResult Backtest(const Dataset& data, const BacktestOptions& options = {},
                        const Runtime& runtime = {});

}  // namespace poolwise
