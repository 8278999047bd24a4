#pragma once

#include <cstdint>
#include <optional>

#include "poolwise/read.h"
#include "stream/library.h"
#include "stream/rows.h"

namespace poolwise {

// What a stream knows of its input: the columns, and which rows it has had.
class Intake {
 public:
  explicit Intake(const Library& library);
  explicit Intake(const Record& record);
  Record Save() const;

  // Nothing until an empty pool's stream has seen rows. The codec needs it.
  const std::optional<Schema>& schema() const { return schema_; }
  RowCodec& codec() { return *codec_; }
  const RowCodec& codec() const { return *codec_; }
  LabelType label_type() const { return label_type_; }

  // The conformed features. Refuses bad rows before anything changes.
  Table Accept(const Dataset& data, const Library& library);
  // Notes that conformed rows were processed.
  void Count(const Table& table);
  // As `Stream::StartInput`.
  std::size_t Start(TableReader* input);

 private:
  void SetSchema(const Schema& schema);
  Table SettleUntyped(const Table& table, const Library& library);

  std::optional<Schema> schema_;
  std::optional<RowCodec> codec_;
  Indices untyped_;  // the fields of a new pool that have had no value yet
  LabelType label_type_;
  std::size_t rows_ = 0;
  std::uint64_t digest_ = 0;
};

}  // namespace poolwise
