// A vector is held as the bytes of its entries, and those bytes are a level of its column. Rows of
// vectors are thus taken, joined, hashed and stored by the same code as rows of text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "poolwise/table.h"
#include "simd/sparse_lanes.h"

namespace poolwise {

using VectorEntry = simd::SparseEntry;

// Reads a level of a column of vectors. It holds the dimension, then the entries that are not zero.
class VectorView {
 public:
  explicit VectorView(std::string_view level) : bytes_(level) {}

  // It is zero for sparse text, which does not say how long its vectors are.
  std::size_t dimension() const { return bytes_.size() < kHeader ? 0 : Read<std::uint32_t>(0); }
  std::size_t size() const {
    return bytes_.size() < kHeader ? 0 : (bytes_.size() - kHeader) / sizeof(VectorEntry);
  }
  VectorEntry operator[](std::size_t i) const {
    return Read<VectorEntry>(kHeader + i * sizeof(VectorEntry));
  }

 private:
  static constexpr std::size_t kHeader = sizeof(std::uint32_t);

  template <typename T>
  T Read(std::size_t offset) const {
    T value;
    std::memcpy(&value, bytes_.data() + offset, sizeof value);
    return value;
  }

  std::string_view bytes_;
};

// Makes levels, one vector at a time.
class VectorWriter {
 public:
  // Throws DataError on an infinity.
  void Add(std::size_t index, double value);
  // Returns the level, which lasts until the next call, and starts another vector.
  std::string_view Finish(std::size_t dimension);

 private:
  std::vector<VectorEntry> entries_;
  std::string level_;
};

// Reads "[0.5, -1, 2]", or sparse entries such as "1:0.5 7:2" that count from `first_index`.
std::optional<std::string_view> ParseVector(std::string_view cell, std::size_t first_index,
                                            VectorWriter& writer);

// Returns the length of the column's longest vector.
std::size_t DimensionOf(const Column& column);

// Returns whether sparse rows are few, narrow or full enough to be held as a column for each
// dimension, which lets every learner see every dimension.
bool FitsDense(std::size_t rows, std::size_t dimension, std::size_t entries);

// Returns a column of numbers, with no name, for each of `dimensions`. Missing vectors give NaN.
std::vector<Column> VectorElements(const Column& column, std::span<const std::size_t> dimensions);
// These two turn a table of one column of vectors into a column for each dimension, and back.
Table SpreadVectors(const Table& table);
Table GatherVectors(const Table& table);

}  // namespace poolwise
