#pragma once

#include <cstddef>
#include <set>

#include "base/sequence.h"
#include "features/encoder.h"
#include "mmd/engine.h"

namespace poolwise {

// Holds some of the values that one column's cells have.
struct ColumnValues {
  bool empty() const { return numbers.empty() && levels.empty(); }

  std::set<double> numbers;
  std::set<std::string> levels;
};

// Says how a space treats a missing cell.
enum class MissingCells : std::uint8_t {
  kFilled,   // It takes the column's centre.
  kFlagged,  // It is a state of its own, as far from the others as a flag's two values are apart.
};

// A space is one scaling and one bandwidth. Scores can be compared only within a space.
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

  // Turns the rows of a conformed table into points for the engine.
  Matrix<double> Embed(const Table& table, EncodingTally& tally, const Context& context) const;
  Matrix<double> Embed(const Table& table, const Context& context) const;

  // Lists, for each column, the values in the space that may be a training cell: the extremes, a
  // centre and the categories.
  std::vector<ColumnValues> Values() const;
  // Erases `values`. Ranges become those of `remaining`, and a category keeps its dimension but
  // loses its name. Moments are taken about the centres, so a pool that holds any must keep them.
  void Forget(std::span<const ColumnValues> values, const TableStats& remaining, bool keep_centers);
  // Returns whether both give the same points, apart from categories that either has forgotten.
  bool MeasuresLike(const Space& other) const;
  // Gives the dimensions of forgotten categories to those of `stats` that have none.
  void ReuseForgotten(const TableStats& stats);
  // Returns whether a column was left out for having one value, though `cells` have another.
  bool Overlooks(std::size_t column, const ColumnStats& cells) const;
  // Adds dimensions for such columns, and for unknown categories that many of the rows have. Rows
  // that the space could tell apart before keep their distances. Returns whether it added any.
  bool Extend(const TableStats& stats);
  // Restores the category names that only this space has forgotten. `other` must measure like it.
  void RestoreLevels(const Space& other);

 private:
  void WeighColumns(const Table& sample, const Indices& groups, const Context& context);
  double MedianDistance(const Table& sample, bool manhattan, Median median,
                        const Context& context) const;

  TableStats stats_;
  Encoder encoder_;
  KernelEngine engine_;
};

}  // namespace poolwise
