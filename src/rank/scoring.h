// Scores members for a batch, by whichever route the options and the kernel allow.
#pragma once

#include <optional>
#include <vector>

#include "rank/indexes.h"
#include "rank/mixture.h"
#include "rank/query.h"

namespace poolwise {

struct Scored {
  // Members are ranked by this value, and lower is better.
  double score() const { return accuracy ? 1 - *accuracy : mmd2; }

  std::size_t member;
  double mmd2;
  double correction = 0;
  std::optional<double> accuracy;
};

// Orders a ranking by score, then by MMD^2, then by the member's place in the pool.
bool Better(const Scored& a, const Scored& b);

struct Scores {
  std::vector<Scored> best_first;
  std::size_t read = 0;    // This many fingerprints had to be read.
  bool estimated = false;  // It is true if the batch's self term came from a sample.
};

// Throws OptionError or DataError if the options cannot apply to this pool and batch.
void CheckRankOptions(const RankOptions& options, const Snapshot& snapshot, const Batch& batch);

// Gives the share of the batch's labels that a member's model predicts correctly.
using MemberAccuracy = std::function<double(std::size_t member, const Context&)>;

// Ranks `candidates`, which are in rising order, and keeps the best `options.top` of them.
Scores ScoreMembers(const Query& query, const RankOptions& options, const Indices& candidates,
                    const Context& context, const MemberAccuracy& accuracy = {});

// Scores each of `members` from its stored rows, and keeps their order.
std::vector<Scored> ScoreExactly(const Query& query, std::span<const std::size_t> members,
                                 Estimator estimator, const Context& context);

// These two look at classes or labels. Each scores all of `candidates`, and keeps their order.
std::vector<Scored> ScoreClasswise(const Query& query, const Indices& candidates,
                                   const Context& context);
std::vector<Scored> ScoreJoint(const Query& query, const Indices& candidates,
                               const Context& context);

}  // namespace poolwise
