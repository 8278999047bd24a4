// Every part of a model or a pool is stored as a `Record`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "base/matrix.h"
#include "poolwise/names.h"

namespace poolwise {

// Checks something that a reader relies on in stored data, and throws FileError unless it `holds`.
void RequireStored(bool holds, std::string_view what);

// Named arrays of bytes, 32-bit integers, floats, doubles, texts or further records. The getters
// throw FileError on a missing name or a wrong type or size, so readers need few checks.
class Record {
 public:
  template <typename T>
  Record& Put(std::string name, std::vector<T> values) {
    entries_.emplace_back(std::move(name), std::move(values));
    return *this;
  }
  template <typename T>
  Record& PutOne(std::string name, T value) {
    std::vector<T> values;
    values.push_back(std::move(value));
    return Put(std::move(name), std::move(values));
  }
  // Stores a count, a flag or an enumerator as a double.
  template <typename T>
  Record& PutCount(std::string name, T count) {
    return PutOne(std::move(name), static_cast<double>(count));
  }
  // Stores all 64 bits, which a double would round.
  Record& PutWord(std::string name, std::uint64_t word);
  template <typename T>
  Record& PutMatrix(std::string name, const Matrix<T>& matrix) {
    return Put(std::move(name), std::vector<T>(matrix.cells().begin(), matrix.cells().end()));
  }
  template <typename Range>
  Record& PutIndices(std::string name, const Range& indices) {
    return Put(std::move(name), std::vector<std::int32_t>(indices.begin(), indices.end()));
  }

  bool Has(std::string_view name) const { return Find(name) != nullptr; }
  template <typename T>
  const std::vector<T>& Get(std::string_view name) const {
    const auto* values = std::get_if<std::vector<T>>(Find(name));
    RequireStored(values != nullptr, name);
    return *values;
  }
  template <typename T>
  const std::vector<T>& Get(std::string_view name, std::size_t size) const {
    const std::vector<T>& values = Get<T>(name);
    RequireStored(values.size() == size, name);
    return values;
  }
  template <typename T>
  const T& GetOne(std::string_view name) const {
    return Get<T>(name, 1).front();
  }
  template <typename T = std::size_t>
  T GetCount(std::string_view name, T limit) const {
    const double count = GetOne<double>(name);
    RequireStored(count >= 0 && count <= static_cast<double>(limit), name);
    return static_cast<T>(static_cast<std::uint64_t>(count));
  }
  std::size_t GetCount(std::string_view name) const {
    return GetCount(name, std::size_t{1} << 48U);
  }
  std::uint64_t GetWord(std::string_view name) const;
  bool GetFlag(std::string_view name) const { return GetCount(name, std::size_t{1}) != 0; }
  template <typename Enum>
  Enum GetEnum(std::string_view name) const {
    return static_cast<Enum>(GetCount(name, kEnumeratorCount<Enum> - 1));
  }
  template <typename T>
  Matrix<T> GetMatrix(std::string_view name, std::size_t rows, std::size_t columns) const {
    RequireStored(columns == 0 || rows <= std::numeric_limits<std::size_t>::max() / columns, name);
    const std::vector<T>& cells = Get<T>(name, rows * columns);
    Matrix<T> matrix(rows, columns);
    std::copy(cells.begin(), cells.end(), matrix.data());
    return matrix;
  }
  // Throws FileError unless each index is below `bound`.
  std::vector<std::size_t> GetIndices(std::string_view name, std::size_t bound) const;

  // The bytes are a FlatBuffer with the schema in record.fbs.
  std::string Serialize() const;
  static Record Parse(std::string_view bytes);

 private:
  friend class RecordCodec;
  using Values =
      std::variant<std::vector<std::uint8_t>, std::vector<std::int32_t>, std::vector<float>,
                   std::vector<double>, std::vector<std::string>, std::vector<Record>>;

  const Values* Find(std::string_view name) const;

  std::vector<std::pair<std::string, Values>> entries_;
};

// Computes XXH3, which serves both as a checksum and to identify content.
std::uint64_t Hash(std::string_view bytes, std::uint64_t seed = 0);

}  // namespace poolwise
