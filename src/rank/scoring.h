// Scores members for a batch, by whichever route the options and the kernel allow.
#pragma once

#include <optional>
#include <vector>

#include "rank/indexes.h"
#include "rank/mixture.h"
#include "rank/query.h"

namespace poolwise {

struct Scored {
  // What is ranked: lower is better.
  double score() const { return accuracy ? 1 - *accuracy : mmd2; }

  std::size_t member;
  double mmd2;
  double correction = 0;
  std::optional<double> accuracy;
};

// The order of a ranking.
bool Better(const Scored& a, const Scored& b);

struct Scores {
  std::vector<Scored> best_first;
  std::size_t read = 0;    // fingerprints
  bool estimated = false;  // the batch's self term is
};

// Throws OptionError on what cannot apply to this pool and batch.
void CheckRankOptions(const RankOptions& options, const Snapshot& snapshot, const Batch& batch);

// The share of the batch's labels that a member's model predicts rightly.
using MemberAccuracy = std::function<double(std::size_t member, const Context&)>;

// Among `candidates`, which are in rising order.
Scores ScoreMembers(const Query& query, const RankOptions& options, const Indices& candidates,
                    const Context& context, const MemberAccuracy& accuracy = {});

// Each of `members` from its stored rows, in their order.
std::vector<Scored> ScoreExactly(const Query& query, std::span<const std::size_t> members,
                                 Estimator estimator, const Context& context);

// The scores that look at classes or labels. Each is for all of `candidates`, in their order.
std::vector<Scored> ScoreClasswise(const Query& query, const Indices& candidates,
                                   const Context& context);
std::vector<Scored> ScoreJoint(const Query& query, const Indices& candidates,
                               const Context& context);

}  // namespace poolwise
