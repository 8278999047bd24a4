#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/read.h"
#include "poolwise/table.h"

namespace poolwise {

// A batch holds the rows that a pool ranks its members for, and can be read more than once.
class Batch {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor): a table is a batch
  Batch(Table table, std::optional<Column> labels = std::nullopt);
  // Reads to the end. Past a few megabytes the blocks wait in a temporary file, so memory does not
  // grow with the input.
  explicit Batch(TableReader& reader);
  // Makes a batch whose rows are elsewhere, from `Pool::Summarize` of each of its parts, in order.
  static Batch FromSummaries(std::vector<std::string> summaries);

  std::size_t rows() const { return rows_; }
  const std::optional<Column>& labels() const { return labels_; }
  // Spells the labels as `classes` are spelled, with a notice if they seem to be other names.
  Batch WithKnownLabels(std::span<const std::string> classes, const Runtime& runtime = {}) const;
  const std::vector<std::string>& summaries() const { return summaries_; }
  void ForEachBlock(const std::function<void(const Table&)>& visit) const;

 private:
  class Spool;
  Batch() = default;

  std::size_t rows_ = 0;
  std::vector<Table> held_;
  std::shared_ptr<Spool> spool_;
  std::optional<Column> labels_;
  std::vector<std::string> summaries_;
};

}  // namespace poolwise
