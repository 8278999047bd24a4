// Grows columns and tables a cell or a block at a time.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/context.h"
#include "poolwise/table.h"

namespace poolwise {

// Numbers distinct texts in the order that they first appear.
class Dictionary {
 public:
  Dictionary() = default;
  explicit Dictionary(const std::vector<std::string>& levels);

  std::int32_t Add(std::string_view level);
  // Returns `Column::kMissing` for a text that was never added.
  std::int32_t Find(std::string_view level) const;
  const std::vector<std::string>& levels() const { return levels_; }

 private:
  // Returns the slot that holds the level's code, or else the free one that would.
  std::size_t Slot(std::string_view level) const;

  // The table uses open addressing, and is at most a quarter full. Each cell of a text column is
  // looked up here, and std::unordered_map took over half of the time to read one.
  std::vector<std::int32_t> slots_;
  std::vector<std::string> levels_;
};

class ColumnBuilder {
 public:
  ColumnBuilder(std::string name, ColumnType type) : name_(std::move(name)), type_(type) {}

  ColumnType type() const { return type_; }
  void Reserve(std::size_t rows);
  void AddNumber(double value) { numbers_.push_back(value); }
  void AddLevel(std::string_view level) { codes_.push_back(dictionary_.Add(level)); }
  // Adds nothing, and returns false, for a new level.
  bool AddKnownLevel(std::string_view level);
  void AddMissing();
  // Keeps at most the first `rows` cells.
  void Truncate(std::size_t rows);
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
  // This form divides the columns among the threads.
  void Append(const Table& table, const Context& context);
  Table Finish();

 private:
  void Admit(const Table& table);

  std::vector<ColumnBuilder> columns_;
  std::vector<ColumnBuilder> verbatim_;
  std::string source_;
  bool named_ = true;
  std::size_t rows_ = 0;
};

}  // namespace poolwise
