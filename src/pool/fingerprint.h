#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "base/record.h"
#include "mmd/space.h"
#include "poolwise/pool.h"

namespace poolwise {

// A few weighted training rows that stand for all of them. The cells are raw, so a fingerprint is
// the same in any pool.
struct Fingerprint {
  Fingerprint() = default;
  // `data` is conformed, and each of its rows has a label, if any has, and a positive weight.
  Fingerprint(const Dataset& data, const PoolOptions& options, Random random,
              const Context& context);
  Fingerprint(const Record& record, const Schema& schema);
  Record Save() const;
  // What its rows hold. It is empty for moments that the first release stored.
  TableStats Stats() const { return moments.empty() ? StatsOf(cells) : outline; }

  // Swaps the rows for the moments of `rows` in `space`. No weights means equal ones.
  void ReplaceByMoments(const Table& rows, std::vector<double> row_weights, const Space& space,
                        const Context& context);

  Table cells;                       // class by class
  std::vector<double> weights;       // they sum to 1
  std::vector<std::string> classes;  // empty without labels
  Indices class_ends;                // without labels, one class of all the rows
  std::size_t training_rows = 0;
  // What the member's model can predict, which may be more than `classes`.
  std::vector<std::string> output_classes;
  // In place of the rows.
  std::vector<double> moments;
  SelfTerm moments_self;
  // The categories and the rough ranges of those rows, for when another member is removed.
  TableStats outline;
};

// Kernel herding (Chen, Welling and Smola 2010) without replacement: each pick is the point that
// the picks so far represent worst.
Indices Herd(const KernelEngine& engine, const SourceSet& set, std::size_t count,
             const Context& context);

// Divides `total` among classes in proportion to `shares`, giving each at least `least` and at
// most its size.
Indices Apportion(std::size_t total, std::size_t least, std::span<const double> shares,
                  const Indices& sizes);

}  // namespace poolwise
