// Scores members for a batch, by whichever route the options and the kernel allow.
#pragma once

#include <optional>
#include <vector>

#include "pool/query.h"
#include "pool/simplex.h"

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
void CheckRankOptions(const RankOptions& options, const Head& head, const Batch& batch);

// Among `candidates`, which are in rising order.
Scores ScoreMembers(const Query& query, const RankOptions& options, const Indices& candidates,
                    const Context& context);

// Each of `members` from its stored rows, in their order.
std::vector<Scored> ScoreExactly(const Query& query, std::span<const std::size_t> members,
                                 Estimator estimator, const Context& context);

// The scores that look at classes or labels. Each is for all of `candidates`, in their order.
std::vector<Scored> ScoreClasswise(const Query& query, const Indices& candidates,
                                   const Context& context);
std::vector<Scored> ScoreJoint(const Query& query, const Indices& candidates,
                               const Context& context);
// What a member's model can predict, in the order of the pool's classes.
std::vector<std::string> OutputClasses(const Snapshot& snapshot, std::size_t member,
                                       const Context& context);
// Throws DataError unless it gives a probability for each row and class. `classes` stand in if the
// model names none.
Predictions RunExternal(const Entry& entry, const std::vector<std::string>& classes,
                        const ExternalModels& external, std::size_t rows);
double Accuracy(const Query& query, std::size_t member, const ExternalModels& external,
                const Context& context);

}  // namespace poolwise
