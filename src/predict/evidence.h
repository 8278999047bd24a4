// What a plan needs to know about the rows that it is for.
#pragma once

#include <vector>

#include "rank/scoring.h"
#include "rank/window.h"

namespace poolwise {

class Evidence {
 public:
  virtual ~Evidence() = default;

  // The few of `candidates` that may have a part in the rows. It is empty if their classes cannot
  // be mixed, and the members are then weighted by their scores.
  virtual Indices Shortlist(const Indices& candidates, const Context& context) const = 0;
  // For each of `members`, the mean kernel value between the rows and each of its classes.
  virtual std::vector<std::vector<double>> ClassMeans(const Indices& members,
                                                      const Context& context) const = 0;
  // The best of `candidates` first.
  virtual std::vector<Scored> Rank(const Indices& candidates, const RankOptions& options,
                                   const Context& context) const = 0;
};

// A batch, whether it is held in memory, read from a temporary file or summarised by Dask's
// workers.
class BatchEvidence : public Evidence {
 public:
  explicit BatchEvidence(const Query& query) : query_(query) {}

  Indices Shortlist(const Indices& candidates, const Context& context) const override;
  std::vector<std::vector<double>> ClassMeans(const Indices& members,
                                              const Context& context) const override;
  std::vector<Scored> Rank(const Indices& candidates, const RankOptions& options,
                           const Context& context) const override;

 private:
  const Query& query_;
};

// A stream's latest rows, whose scores are kept up to date.
class WindowEvidence : public Evidence {
 public:
  explicit WindowEvidence(const Window& window) : window_(window) {}

  Indices Shortlist(const Indices& candidates, const Context& context) const override;
  std::vector<std::vector<double>> ClassMeans(const Indices& members,
                                              const Context& context) const override;
  std::vector<Scored> Rank(const Indices& candidates, const RankOptions& options,
                           const Context& context) const override;

 private:
  const Window& window_;
};

// Runs a member's model on a labelled batch, for the score `accuracy`.
MemberAccuracy AccuracyOn(const Snapshot& snapshot, const Batch& batch,
                          const ExternalModels& external);

}  // namespace poolwise
