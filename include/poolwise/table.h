// Tables are made of typed columns, which are given roles for training.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "poolwise/file.h"
#include "poolwise/names.h"
#include "poolwise/runtime.h"

namespace poolwise {

enum class ColumnType : std::uint8_t {
  kNumber,
  kCategory,
  kText,    // It is free text, which is read by its words.
  kDate,    // It is held as the seconds since 1970 began, in UTC if the cell gave a zone.
  kTime,    // It is a duration or a time of day, and is held as seconds.
  kId,      // It is a category that names something. Distances between tables leave it out.
  kVector,  // Each cell is a vector of numbers, dense or sparse.
};
template <>
inline constexpr std::array kNames<ColumnType>{"number", "category", "text",  "date",
                                               "time",   "id",       "vector"};

// A column of any other type holds codes, which index its levels.
constexpr bool HoldsNumbers(ColumnType type) {
  return type == ColumnType::kNumber || type == ColumnType::kDate || type == ColumnType::kTime;
}

// This says which comes first in a date such as 01/02/2024.
enum class DateOrder : std::uint8_t { kUnknown, kDayFirst, kMonthFirst };
template <>
inline constexpr std::array kNames<DateOrder>{"", "dmy", "mdy"};

// A format says how a column's cells are spelled. Models and pools store it, so that a cell that
// could mean two things means the same in every batch.
struct CellFormat {
  bool operator==(const CellFormat&) const = default;

  // Each of these marks is zero until some cell has shown it.
  char decimal = 0;
  char thousands = 0;
  std::string unit;  // It is the currency or the unit that stands beside the numbers.
  DateOrder date_order = DateOrder::kUnknown;
  std::size_t dimension = 0;    // This is the length of a vector, or zero if that is open.
  std::size_t first_index = 1;  // Sparse vectors in text count their entries from this.
  // Spellings of one value, such as 1, 1.0 and True, become one level.
  bool merge_spellings = false;
  // These two hold unless training had both spellings, such as 007 and 7, or NA and an empty cell.
  bool drop_leading_zeros = false;
  bool na_is_missing = false;
  std::string reason;  // This tells a user why the column has its type.
  // The rest is not stored.
  bool declared = false;    // The user gave the type.
  bool coded = false;       // The column had a categorical type in a data frame.
  bool unreadable = false;  // The cells cannot be used, and `reason` says why.
};

// A matrix in compressed sparse rows: row i has the entries from starts[i] up to starts[i + 1].
struct SparseRows {
  std::size_t columns = 0;
  std::span<const std::int64_t> starts;
  std::span<const std::int32_t> indices;
  std::span<const double> values;
};

// A column is immutable, and its copies share its cells.
class Column {
 public:
  static constexpr std::int32_t kMissing = -1;

  // NaN marks a missing number.
  static Column Numbers(std::string name, std::vector<double> values);
  // Views `rows` values, `stride` elements apart, in memory that `owner` keeps alive.
  static Column View(std::string name, std::shared_ptr<const double> first, std::size_t rows,
                     std::ptrdiff_t stride);
  static Column View(std::string name, std::shared_ptr<const float> first, std::size_t rows,
                     std::ptrdiff_t stride);
  // Each code indexes `levels`, which are distinct, or is `kMissing`.
  static Column Categories(std::string name, std::vector<std::int32_t> codes,
                           std::vector<std::string> levels);
  // An empty string marks a missing category.
  static Column Categories(std::string name, std::span<const std::string> cells);
  static Column Categories(std::string name, std::span<const std::string_view> cells);
  // Copies each `dimension` values in turn into a vector. A vector of only NaN is missing.
  static Column Vectors(std::string name, std::span<const double> values, std::size_t dimension);
  static Column Vectors(std::string name, const SparseRows& rows);

  const std::string& name() const { return name_; }
  ColumnType type() const { return type_; }
  bool holds_numbers() const { return !levels_; }
  // Returns what was found about the spelling of the cells when they were read.
  const CellFormat& format() const;
  std::size_t size() const { return size_; }

  double number(std::size_t row) const { return narrow_ ? At<float>(row) : At<double>(row); }
  std::int32_t code(std::size_t row) const { return At<std::int32_t>(row); }
  // The list may hold levels that no row has.
  const std::vector<std::string>& levels() const { return *levels_; }
  bool missing(std::size_t row) const {
    return levels_ ? code(row) == kMissing : std::isnan(number(row));
  }
  // Returns whether any cell is not missing.
  bool has_value() const;
  // Returns the cells if they are doubles that lie side by side, and otherwise an empty span.
  std::span<const double> contiguous_numbers() const;
  // Returns a level, a number's shortest exact form, a date in ISO form, or "" for a missing cell.
  std::string text(std::size_t row) const;

  Column Renamed(std::string name) const;
  Column Slice(std::size_t begin, std::size_t end) const;
  Column Take(std::span<const std::size_t> rows) const;
  // Reads the cells as `type`. Throws DataError on one that cannot be.
  Column As(ColumnType type) const;
  // Keeps the cells as they are held, so `type` must hold them in the same way.
  Column Retyped(ColumnType type) const;
  Column WithFormat(CellFormat format) const;

 private:
  Column(std::string name, std::shared_ptr<const void> first, std::size_t size,
         std::ptrdiff_t stride);

  template <typename Cell>
  Cell At(std::size_t row) const {
    return static_cast<const Cell*>(
        first_.get())[(begin_ + static_cast<std::ptrdiff_t>(row)) * stride_];
  }

  std::string name_;
  std::shared_ptr<const void> first_;
  std::shared_ptr<const std::vector<std::string>> levels_;
  std::shared_ptr<const CellFormat> format_;
  std::size_t size_;
  std::ptrdiff_t stride_;
  std::ptrdiff_t begin_ = 0;
  ColumnType type_ = ColumnType::kNumber;
  bool narrow_ = false;
};

// A table holds columns of one length, which its copies share.
class Table {
 public:
  Table() : Table(std::vector<Column>()) {}
  // `source` names the rows in messages. Columns that are not `named` are matched by position.
  explicit Table(std::vector<Column> columns, std::string source = "the table", bool named = true);
  // Copies a row-major matrix into a table without column names.
  static Table FromRows(std::span<const double> cells, std::size_t columns);
  // Returns the name that stands in for a missing one, such as "c1" for position 0.
  static std::string PositionName(std::size_t position);

  std::size_t rows() const { return columns_->empty() ? 0 : columns_->front().size(); }
  const std::vector<Column>& columns() const { return *columns_; }
  const std::string& source() const { return source_; }
  bool named() const { return named_; }
  std::vector<std::string> names() const;
  // Finds a column by name or 1-based position, or throws DataError.
  const Column& at(std::string_view name) const;

  // Returns the columns of `ReadOptions::verbatim`, as the file spells them. They follow the rows
  // through `Slice` and `Take`, and nothing else looks at them.
  const std::vector<Column>& verbatim() const { return verbatim_; }
  Table WithVerbatim(std::vector<Column> columns) const;

  Table Slice(std::size_t begin, std::size_t end) const;
  Table Take(std::span<const std::size_t> rows) const;

 private:
  std::shared_ptr<const std::vector<Column>> columns_;
  std::vector<Column> verbatim_;
  std::string source_;
  bool named_ = true;
};

// Throws DataError if a table of this shape is too large to hold in memory.
void RequireRoom(std::size_t rows, std::size_t columns, std::string_view source);

// A schema lists the columns that a model or a pool reads.
struct Schema {
  struct Field {
    std::string name;
    ColumnType type = ColumnType::kNumber;
    std::size_t position = 0;  // This is its place in the source table.
    CellFormat format;
  };
  std::vector<Field> fields;
  bool named = true;
  // The source table's width and its target's position locate the fields in a batch with no header.
  std::size_t source_width = 0;
  std::optional<std::size_t> target_position;
  // This names all the source table's columns, if it held only features and some were left out.
  std::vector<std::string> source_names;
  std::vector<std::string> missing;  // These further spellings mean a missing cell.
};

// Counts the cells that a model or a pool could not use as they were.
struct FilledCells {
  // These cells have a category that training did not see.
  struct Unseen {
    std::size_t cells = 0;
    std::string example;
  };

  void Add(const FilledCells& other);
  // Returns a sentence for each count that is not zero.
  std::vector<std::string> Notices() const;

  std::size_t missing = 0;
  std::map<std::string, Unseen> unseen;  // The keys are the names of columns.
};

// Labels are held as text. This records their original type, so that an interface can return it.
// The targets of a regression are `kContinuous`, and are held as numbers.
enum class LabelType : std::uint8_t { kText, kInteger, kReal, kBoolean, kContinuous };
template <>
inline constexpr std::array kNames<LabelType>{"text", "integer", "real", "boolean", "continuous"};

// A model predicts either a class or a number.
enum class Task : std::uint8_t { kClassify, kRegress };
template <>
inline constexpr std::array kNames<Task>{"classify", "regress"};

constexpr Task TaskOf(LabelType type) {
  return type == LabelType::kContinuous ? Task::kRegress : Task::kClassify;
}

// A dataset holds features, and what is known about each of their rows.
struct Dataset {
  // Uses every column of `features`.
  explicit Dataset(Table features, std::optional<Column> labels = std::nullopt);
  Dataset Take(std::span<const std::size_t> rows) const;
  // Makes this a regression on `targets`, in which `schema.missing` marks missing cells. Throws
  // DataError on any other cell that is not a finite number.
  void SetTargets(const Column& targets);
  Task task() const { return TaskOf(label_type); }

  Table features;
  Schema schema;
  std::optional<Column> labels;
  LabelType label_type = LabelType::kText;
  // Rows of one group stay on one side of every split.
  std::optional<Column> groups;
  // Divides the rows among the members of a pool.
  std::optional<Column> domains;
  // Weights are not negative. If there are none, every row counts once.
  std::vector<double> weights;
  // These may read the file that the rows came from. Files made from the rows allow no others.
  Readers readers;
  // It is set if the schema has gained features of a sparse file, which earlier rows had as zeros.
  bool widened = false;
};

// Each column is given by name or by 1-based position; an empty string means none.
struct Roles {
  std::string target;
  std::string groups;
  std::string domains;
  std::string weights;
  std::vector<std::string> ignore;
  // These columns are features even if they look like serial numbers.
  std::vector<std::string> include;
  // Set this to keep empty columns. They teach a model nothing, but matter in comparing two tables.
  bool keep_empty = false;
  bool include_all = false;      // Set this to leave out no column on a guess.
  std::optional<Column> labels;  // These are used if the table has no target.
  // If this is unset, `ReadDataset` takes a target of numbers that cannot be classes for a
  // regression, with a notice.
  std::optional<Task> task = Task::kClassify;
};

// Divides a table by role. Columns that only name their rows are left out, with a notice. With
// `schema`, its fields are the features and nothing is guessed.
Dataset AssignRoles(const Table& table, const Roles& roles, const Runtime& runtime = {},
                    const Schema* schema = nullptr);

}  // namespace poolwise
