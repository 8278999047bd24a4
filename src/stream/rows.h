// A stream holds rows in queues, one by one and not yet encoded.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "base/record.h"
#include "table/builder.h"

namespace poolwise {

struct RawRow {
  // A category is held as its number in the codec, and any other level as its place in `levels`. A
  // cell that is NaN or past the end is missing.
  std::vector<double> cells;
  std::vector<std::string> levels;  // These go with the row, since a stream has no end of them.
  std::string label;
  std::size_t due = 0;  // A delayed label may be used once the row count has passed this.
};
using RawRows = std::deque<RawRow>;

// Converts between conformed tables and raw rows.
class RowCodec {
 public:
  explicit RowCodec(Schema schema) : schema_(std::move(schema)) {}

  const Schema& schema() const { return schema_; }
  // New fields come last, and types change only where every row so far has had a missing cell.
  void Extend(Schema schema) { schema_ = std::move(schema); }
  RawRow Read(const Table& table, std::size_t row, std::string label = {});
  // The hash depends only on the row's content, so it stays the same across a checkpoint.
  std::uint64_t Hash(const RawRow& row) const;
  Table Features(const RawRows& rows) const;
  Dataset Labelled(const RawRows& rows) const;

  Record Save(const RawRows& rows) const;
  RawRows Load(const Record& record);

 private:
  const std::string& LevelOf(const RawRow& row, std::size_t field) const;

  Schema schema_;
  Dictionary levels_;  // All the columns share it.
};

}  // namespace poolwise
