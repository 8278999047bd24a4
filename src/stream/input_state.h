#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "poolwise/read.h"
#include "stream/rows.h"
#include "stream/working_pool.h"

namespace poolwise {

// What a stream knows of its input: the columns, and which rows it has had.
class InputState {
 public:
  struct CheckedRows {
    Table features;                 // conformed
    std::optional<Schema> schema;   // the one they need, if that is not the one in use
    std::set<std::string> classes;  // Those that are new.
  };

  explicit InputState(const WorkingPool& pool);
  explicit InputState(const Record& record);
  Record Save() const;

  // Nothing until an empty pool's stream has seen rows. The codec needs it.
  const std::optional<Schema>& schema() const { return schema_; }
  RowCodec& codec() { return *codec_; }
  const RowCodec& codec() const { return *codec_; }
  LabelType label_type() const { return label_type_; }

  // In a stream that began with an empty pool, a column takes its type from its first value, and
  // after a start on one row, later rows may bring further columns. Refuses bad rows.
  CheckedRows Check(const Dataset& data, bool learns) const;
  void Accept(const Dataset& data, const CheckedRows& checked);
  // Notes that conformed rows were processed.
  void Count(const Table& table);
  // As `Stream::StartInput`.
  std::size_t Start(TableReader* input);

 private:
  void SetSchema(const Schema& schema);

  std::optional<Schema> schema_;
  std::optional<RowCodec> codec_;
  Indices untyped_;  // the fields of a new pool that have had no value yet
  bool grows_ = false;
  bool labelled_ = false;  // the label type is known
  LabelType label_type_ = LabelType::kText;
  std::set<std::string> classes_;  // Of all the labels that a learning stream has had.
  std::size_t rows_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace poolwise
