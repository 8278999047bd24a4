#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace poolwise {

// Finds columns by the names that users give, in constant time each.
class ColumnFinder {
 public:
  // `source` names the table in messages.
  explicit ColumnFinder(std::vector<std::string> names, std::string source = "the table");

  bool HasExactly(const std::string& name) const;
  // Finds a column by its exact name, or else by the only name that differs just in case or
  // padding.
  std::optional<std::size_t> Find(std::string_view name) const;
  // Works as `Find` does, but also takes a 1-based position. If there is no such column, it throws
  // a DataError that lists the columns.
  std::size_t Position(std::string_view name) const;

 private:
  void Index() const;

  std::vector<std::string> names_;
  std::string source_;
  // The indexes are built on first use, because most calls name no column.
  mutable std::unordered_map<std::string, std::size_t> exact_;
  mutable std::unordered_map<std::string, std::optional<std::size_t>> loose_;
};

}  // namespace poolwise
