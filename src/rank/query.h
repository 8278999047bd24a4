#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pool/snapshot.h"
#include "poolwise/batch.h"

namespace poolwise {

// Holds a copy of a few hundred of a batch's rows, for the checks that need not see them all.
struct BatchSample {
  BatchSample(const Table& cells, Matrix<double> points, std::size_t batch_rows);
  // `batch` is conformed.
  static BatchSample Of(const Snapshot& snapshot, const Table& batch, const Context& context);

  Record cells;
  Matrix<double> points;
  std::size_t batch_rows;
};

// Returns the table, or `count` of its rows that are spread evenly through it.
Table SpreadOfRows(const Table& table, std::size_t count);

// A query is a batch in a pool's space. It keeps the points of at most `kSampleRows` rows, and goes
// over a longer batch again whenever it needs them all.
class Query {
 public:
  static constexpr std::size_t kSampleRows = 20'000;

  Query(const Snapshot& snapshot, const Batch& batch, EncodingTally& tally, const Context& context);
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;
  ~Query() = default;

  // Returns one part's kernel sums and sampled rows, from which a query of the whole batch is
  // built.
  static Record Summarize(const Snapshot& snapshot, const Table& part, std::size_t first_row,
                          std::size_t total_rows, const Context& context);

  const Snapshot& snapshot() const { return snapshot_; }
  const Batch& batch() const { return batch_; }
  // Returns all the rows, or an even spread of them. The weights sum to 1.
  const SourceSet& sample() const { return sample_; }
  bool sampled() const { return sample_.size() < batch_.rows(); }
  std::shared_ptr<const BatchSample> SmallSample() const;
  Table SpreadOfRows(std::size_t count) const {
    return poolwise::SpreadOfRows(sample_cells_, count);
  }

  // The batch's self term comes from the sample, so that no cost is quadratic in the batch.
  const SelfTerm& Self(const Context& context) const;
  // Gives `visit`, from any thread, each member's place in `members`, the member, and the mean
  // kernel value between the batch and each of its classes.
  using CrossVisitor = std::function<void(std::size_t, const Member&, std::span<const double>)>;
  void ForEachCross(std::span<const std::size_t> members, const Context& context,
                    const CrossVisitor& visit) const;
  // Sums `term` over the batch's parts. In each part, a row's weight is one over the batch's rows.
  std::vector<double> SumOverParts(const std::function<std::vector<double>(const SourceSet&)>& term,
                                   const Context& context) const;

 private:
  void ForEachPart(const std::function<void(const SourceSet&)>& visit,
                   const Context& context) const;
  Table MergeSummaries();

  const Snapshot& snapshot_;
  const Batch& batch_;
  Table sample_cells_;
  Matrix<double> sample_points_;
  SourceSet sample_;
  std::vector<std::vector<double>> summed_cross_;  // Only a batch of summaries fills it.
  mutable std::optional<SelfTerm> self_;
};

}  // namespace poolwise
