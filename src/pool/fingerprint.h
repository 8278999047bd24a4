#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "base/record.h"
#include "mmd/space.h"
#include "poolwise/pool.h"

namespace poolwise {

// A fingerprint is a few weighted training rows that stand for all of them. Its cells are raw, so
// it is the same in any pool.
struct Fingerprint {
  Fingerprint() = default;
  // `data` is conformed, and each of its rows has a label, if any has, and a positive weight.
  Fingerprint(const Dataset& data, const PoolOptions& options, Random random,
              const Context& context);
  Fingerprint(const Record& record, const Schema& schema);
  Record Save() const;
  // Returns the statistics of its rows. They are empty for moments that the first release stored.
  TableStats Stats() const { return moments.empty() ? StatsOf(cells) : outline; }

  // Replaces the rows by the moments of `rows` in `space`. If `row_weights` is empty, they are
  // equal.
  void ReplaceByMoments(const Table& rows, std::vector<double> row_weights, const Space& space,
                        const Context& context);

  Table cells;                       // The rows are grouped by class.
  std::vector<double> weights;       // They sum to 1.
  std::vector<std::string> classes;  // It is empty if the rows have no labels, and in a regression.
  Indices class_ends;                // Rows without labels count as one class.
  std::size_t training_rows = 0;
  // The member's model can predict these classes, which may be more than `classes`.
  std::vector<std::string> output_classes;
  // For each column, this share of the training rows had the same value as the row before. A
  // fingerprint from release 0.1.0 has none.
  std::vector<float> repeats;
  // A member that stores no rows has these instead.
  std::vector<double> moments;
  SelfTerm moments_self;
  // This has the categories and rough ranges of the rows that the moments replaced. They tell which
  // values must be kept when another member is removed.
  TableStats outline;
};

// Kernel herding (Chen, Welling and Smola 2010) without replacement: each pick is the point that
// the picks so far represent worst.
Indices Herd(const KernelEngine& engine, const SourceSet& set, std::size_t count,
             const Context& context);

// Divides `total` among classes in proportion to `shares`. Each class gets at least `min_count`,
// but never more than its size.
Indices Apportion(std::size_t total, std::size_t min_count, std::span<const double> shares,
                  const Indices& sizes);

}  // namespace poolwise
