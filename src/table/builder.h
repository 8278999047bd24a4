// Grows columns and tables a cell or a block at a time.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "poolwise/table.h"

namespace poolwise {

// Numbers distinct texts in the order that they first appear.
class Dictionary {
 public:
  Dictionary() = default;
  explicit Dictionary(const std::vector<std::string>& levels);

  std::int32_t Add(std::string_view level);
  // Column::kMissing for a text that was never added.
  std::int32_t Find(std::string_view level) const;
  const std::vector<std::string>& levels() const { return levels_; }

 private:
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };
  std::unordered_map<std::string, std::int32_t, TextHash, std::equal_to<>> codes_;
  std::vector<std::string> levels_;
};

class ColumnBuilder {
 public:
  ColumnBuilder(std::string name, ColumnType type) : name_(std::move(name)), type_(type) {}

  ColumnType type() const { return type_; }
  std::size_t level_count() const { return dictionary_.levels().size(); }
  void Reserve(std::size_t rows);
  void AddNumber(double value) { numbers_.push_back(value); }
  void AddLevel(std::string_view level) { codes_.push_back(dictionary_.Add(level)); }
  void AddMissing();
  // `column` has this builder's type, unless every number so far is missing.
  void Append(const Column& column);
  Column Finish();

 private:
  std::string name_;
  ColumnType type_;
  std::vector<double> numbers_;
  std::vector<std::int32_t> codes_;
  Dictionary dictionary_;
};

// Joins tables that have the same columns, one under another.
class TableBuilder {
 public:
  void Append(const Table& table);
  Table Finish();

 private:
  std::vector<ColumnBuilder> columns_;
  std::string source_;
  bool named_ = true;
  std::size_t cells_ = 0;
};

}  // namespace poolwise
