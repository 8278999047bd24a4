#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "poolwise/error.h"
#include "poolwise/table.h"

namespace poolwise::fuzz {

// Bad input may only ever give one of poolwise's own errors.
template <typename Work>
int Survive(const std::uint8_t* data, std::size_t size, Work work) try {
  work(std::string(data, data + size), Runtime{.threads = 1});
  return 0;
} catch (const Error&) {
  return 0;
}

// Two rows that fit any schema.
inline Table RowsFor(const Schema& schema) {
  std::vector<Column> columns;
  columns.reserve(schema.fields.size());
  for (const Schema::Field& field : schema.fields) {
    const Column numbers = Column::Numbers(field.name, {0.5, -2});
    const Column vectors =
        Column::Categories(field.name, std::array<std::string, 2>{"1:2", "2:3 9:1"});
    columns.push_back(field.type == ColumnType::kVector ? vectors
                      : HoldsNumbers(field.type)        ? numbers.Retyped(field.type)
                                                        : numbers);
  }
  return Table(columns, "the batch", schema.named);
}

}  // namespace poolwise::fuzz
