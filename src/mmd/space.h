#pragma once

#include <cstddef>
#include <set>

#include "base/sequence.h"
#include "features/encoder.h"
#include "mmd/engine.h"

namespace poolwise {

// Some of one column's cells.
struct ColumnValues {
  bool empty() const { return numbers.empty() && levels.empty(); }

  std::set<double> numbers;
  std::set<std::string> levels;
};

// What a missing cell stands for.
enum class MissingCells : std::uint8_t {
  kFilled,   // The column's centre.
  kFlagged,  // A state of its own, which is as far from the others as a flag's two values are.
};

// One scaling and one bandwidth. Scores can be compared only within a space.
class Space {
 public:
  // More rows than this tell nothing further about scales.
  static constexpr std::size_t kSampleRows = 8192;

  // A space that only picks rows needs its bandwidth to a few percent.
  enum class Median : std::uint8_t { kClose, kRough };

  // Scales and the bandwidth come from `sample`. Given a group for each of its rows, columns are
  // weighted by how much of their variance the groups explain.
  Space(const Kernel& kernel, bool standardize, TableStats stats, const Table& sample,
        const Context& context, const Indices& groups = {}, Median median = Median::kClose,
        MissingCells missing = MissingCells::kFilled);
  Space(const Record& record, const Schema& schema, const Kernel& kernel);
  Record Save() const;

  const TableStats& stats() const { return stats_; }
  const Encoder& encoder() const { return encoder_; }
  const KernelEngine& engine() const { return engine_; }

  // The rows of a conformed table as points for the engine.
  Matrix<double> Embed(const Table& table, EncodingTally& tally, const Context& context) const;
  Matrix<double> Embed(const Table& table, const Context& context) const;

  // For each column, what the space holds that may be a cell: extremes, a centre and categories.
  std::vector<ColumnValues> Values() const;
  // Erases `values`. Ranges become those of `remaining`, and a category keeps its dimension but
  // loses its name. Moments are taken about the centres, so a pool that holds any must keep them.
  void Forget(std::span<const ColumnValues> values, const TableStats& remaining, bool keep_centers);
  // Whether the two give the same points, apart from categories that either has forgotten.
  bool MeasuresLike(const Space& other) const;
  // Gives the dimensions of forgotten categories to those of `stats` that have none.
  void ReuseForgotten(const TableStats& stats);
  // Takes back the names that only this space has forgotten, from one that measures like it.
  void RecallLevels(const Space& other);

 private:
  void WeighColumns(const Table& sample, const Indices& groups, const Context& context);
  double MedianDistance(const Table& sample, bool manhattan, Median median,
                        const Context& context) const;

  TableStats stats_;
  Encoder encoder_;
  KernelEngine engine_;
};

}  // namespace poolwise
