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
  std::vector<std::string> Release() && { return std::move(levels_); }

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

  bool holds_numbers() const { return HoldsNumbers(type_); }
  void Reserve(std::size_t rows);
  void AddNumber(double value) { numbers_.push_back(value); }
  void AddLevel(std::string_view level) { codes_.push_back(dictionary_.Add(level)); }
  // Adds nothing, and returns false, for a new level.
  bool AddKnownLevel(std::string_view level);
  void AddMissing();
  // Keeps at most the first `rows` cells.
  void Truncate(std::size_t rows);
  // If `column` has another type, cells with no value take it, and numbers among text become text.
  void Append(const Column& column);
  Column Finish();

 private:
  void ChangeType(ColumnType type);

  std::string name_;
  ColumnType type_;
  std::optional<CellFormat> format_;
  std::vector<double> numbers_;
  std::vector<std::int32_t> codes_;
  Dictionary dictionary_;
};

// Returns the column itself, or a copy without its unused levels if it has more levels than rows.
Column Compacted(const Column& column);
// Makes the cells missing that are among `values`.
Column WithoutNumbers(const Column& column, std::span<const double> values);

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
