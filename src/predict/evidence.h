// Tells the planner what it needs to know about the rows that are to be predicted.
#pragma once

#include <vector>

#include "rank/scoring.h"
#include "rank/window.h"

namespace poolwise {

class Evidence {
 public:
  virtual ~Evidence() = default;

  // Returns the few `candidates` that may have a part in the rows. The result is empty if their
  // classes cannot be mixed, and the members are then weighted by their scores.
  virtual Indices Shortlist(const Indices& candidates, const Context& context) const = 0;
  // Returns the mean kernel value between the rows and each class of each of `members`.
  virtual std::vector<std::vector<double>> ClassMeans(const Indices& members,
                                                      const Context& context) const = 0;
  // Scores `candidates`, and returns them with the best first.
  virtual std::vector<Scored> Rank(const Indices& candidates, const RankOptions& options,
                                   const Context& context) const = 0;
  // Returns the rows in the pool's columns, or an even spread of `max_rows` of them.
  virtual Table Rows(std::size_t max_rows) const = 0;
};

// This evidence is a batch, which may be held in memory, read from a temporary file or summarised
// by Dask's workers.
class BatchEvidence : public Evidence {
 public:
  explicit BatchEvidence(const Query& query) : query_(query) {}

  Indices Shortlist(const Indices& candidates, const Context& context) const override;
  std::vector<std::vector<double>> ClassMeans(const Indices& members,
                                              const Context& context) const override;
  std::vector<Scored> Rank(const Indices& candidates, const RankOptions& options,
                           const Context& context) const override;
  Table Rows(std::size_t max_rows) const override { return query_.SpreadOfRows(max_rows); }

 private:
  const Query& query_;
};

// This evidence is a stream's latest rows, whose scores the window keeps up to date.
class WindowEvidence : public Evidence {
 public:
  // `cells` gives the window's rows, and is called only if they are needed.
  WindowEvidence(const Window& window, std::function<Table()> cells)
      : window_(window), cells_(std::move(cells)) {}

  Indices Shortlist(const Indices& candidates, const Context& context) const override;
  std::vector<std::vector<double>> ClassMeans(const Indices& members,
                                              const Context& context) const override;
  std::vector<Scored> Rank(const Indices& candidates, const RankOptions& options,
                           const Context& context) const override;
  Table Rows(std::size_t max_rows) const override { return SpreadOfRows(cells_(), max_rows); }

 private:
  const Window& window_;
  std::function<Table()> cells_;
};

// Runs a member's model on a labelled batch, for the score `accuracy`.
MemberAccuracy AccuracyOn(const Snapshot& snapshot, const Batch& batch,
                          const ExternalModels& external);

}  // namespace poolwise
