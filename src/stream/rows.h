// Single raw rows, which a stream holds in queues.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "base/record.h"
#include "table/builder.h"

namespace poolwise {

struct RawRow {
  std::vector<double> cells;  // a category is its number in the codec; NaN, or none, is missing
  std::string label;
  std::size_t due = 0;  // the row count at which a delayed label may be used
};
using RawRows = std::deque<RawRow>;

// Converts between conformed tables and raw rows.
class RowCodec {
 public:
  explicit RowCodec(Schema schema) : schema_(std::move(schema)) {}

  const Schema& schema() const { return schema_; }
  // New fields come last, and types change only where every row so far has had a missing cell.
  void Extend(Schema schema) { schema_ = std::move(schema); }
  RawRow Read(const Table& table, std::size_t row);
  // By content, so that it outlasts a checkpoint.
  std::uint64_t Hash(const RawRow& row) const;
  Table Features(const RawRows& rows) const;
  Dataset Labelled(const RawRows& rows) const;

  Record Save(const RawRows& rows) const;
  RawRows Load(const Record& record);

 private:
  Schema schema_;
  Dictionary levels_;  // of all columns
};

}  // namespace poolwise
