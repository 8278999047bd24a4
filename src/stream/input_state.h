#pragma once

#include <cstdint>
#include <optional>
#include <set>

#include "poolwise/read.h"
#include "stream/rows.h"
#include "stream/working_pool.h"

namespace poolwise {

// Tracks a stream's input: its columns, its classes, and the rows that have been processed.
class InputState {
 public:
  struct CheckedRows {
    Table features;                 // It is conformed to the schema.
    std::optional<Schema> schema;   // It is set only if the rows need a new schema.
    std::set<std::string> classes;  // These classes have not been seen before.
  };

  explicit InputState(const WorkingPool& pool);
  explicit InputState(const Record& record);
  Record Save() const;

  // A stream that began with an empty pool has no schema, and so no codec, until it has seen rows.
  const std::optional<Schema>& schema() const { return schema_; }
  RowCodec& codec() { return *codec_; }
  const RowCodec& codec() const { return *codec_; }
  const std::set<std::string>& classes() const { return classes_; }
  bool labelled() const { return labelled_; }
  LabelType label_type() const { return label_type_; }

  // Checks rows without changing anything, and throws DataError on bad ones. If the pool began
  // empty, a column takes its type from its first value. If the first call also had just one row,
  // later rows may bring further columns.
  CheckedRows Check(const Dataset& data, bool learns) const;
  void Accept(const Dataset& data, const CheckedRows& checked);
  // Notes that conformed rows were processed.
  void Count(const Table& table);
  // Implements `Stream::StartInput`.
  std::size_t Start(TableReader* input);

 private:
  void SetSchema(const Schema& schema);

  std::optional<Schema> schema_;
  std::optional<RowCodec> codec_;
  Indices untyped_;  // These fields of a new pool have had no value yet.
  bool grows_ = false;
  bool labelled_ = false;  // It is true once the label type is known.
  LabelType label_type_ = LabelType::kText;
  std::set<std::string> classes_;  // These are all the classes that a learning stream has seen.
  std::size_t rows_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace poolwise
