// Turns numbers and categories into the bins that boosted trees split on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/context.h"
#include "base/record.h"
#include "features/bin_edges.h"
#include "features/binned_table.h"
#include "features/encoder.h"

namespace poolwise {

// A number becomes one ordered feature. A category becomes features with a bin for each level.
class Binner {
 public:
  // Reads one conformed table. It must not outlive the table or the binner.
  class Reader {
   public:
    Reader(const Binner& binner, const Table& table);
    // Writes a row of `codes` for each feature. Throws DataError on an infinity.
    void Read(std::size_t begin, std::size_t end, MatrixView<std::uint8_t> codes,
              EncodingTally& tally) const;

   private:
    const Binner& binner_;
    const Table& table_;
    // For each category, the place of each of the table's levels among the binner's.
    std::vector<std::vector<std::uint32_t>> places_;
  };

  Binner() = default;
  Binner(const Record& record, const Schema& schema);
  // Also returns the bins of the training rows.
  static std::pair<Binner, BinnedTable> Fit(const Table& table, const TableStats& stats,
                                            std::size_t classes, const Context& context);
  Record Save() const;

  std::size_t width() const { return width_; }

 private:
  // What is known about one column.
  struct Field {
    std::size_t first = 0;  // This is its first feature.
    std::size_t width = 0;  // This is zero for a constant column.
    BinEdges edges;
    // If training had no missing number, trees have no side for one, and it takes the median's bin.
    std::uint8_t missing_bin = 0;
    Dictionary levels;
    // A row for each feature gives the bin of each level, then of an unseen one, then of no level.
    Matrix<std::uint8_t> level_bins;
  };

  static void FitNumbers(const Column& column, const ColumnStats& stats,
                         std::span<const std::size_t> sample, std::size_t max_bins, Field& field);
  static void FitLevels(const Column& column, const ColumnStats& stats, Field& field,
                        BinnedTable& binned);
  static void ReadNumbers(const Table& table, std::size_t index, const Field& field,
                          std::size_t begin, std::size_t end, std::uint8_t* bins,
                          EncodingTally& tally);
  void Place();

  std::vector<Field> fields_;
  std::size_t width_ = 0;
};

}  // namespace poolwise
