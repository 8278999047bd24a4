// Turns the records of any text format into columns of plain numbers and columns of text.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "table/builder.h"
#include "table/read/format.h"

namespace poolwise {

// Errors name the file, the line and the column.
class RowParser {
 public:
  // Keeps references to all of its arguments. `types` has kNumber for each column that is expected
  // to hold plain numbers, and kCategory for the others. `decimal` is the mark of a plain number.
  RowParser(const std::string& source, const TextFormat& format, const ReadOptions& options,
            std::span<const Request> requests, std::span<const ColumnType> types,
            std::span<const std::size_t> verbatim, char decimal);

  // Returns false for a line that holds no row.
  bool Split(const Line& line, Cells& cells) const;
  Table Parse(std::span<const Line> lines);
  // Lists the columns in which `Parse` met more than plain numbers. It left those cells missing.
  const std::set<std::size_t>& misfits() const { return misfits_; }
  // Makes a row to stand for a malformed line. All its cells are missing, except for its label and
  // its verbatim cells, by which the row can be found again.
  Table Placeholder(const Line& line);

 private:
  // Returns a builder for each column, followed by one for each verbatim copy.
  std::vector<ColumnBuilder> Builders(std::size_t rows) const;
  Table Finish(std::vector<ColumnBuilder>& builders) const;
  bool AddPlainRow(const Line& line, std::span<ColumnBuilder> builders,
                   std::span<std::string_view> cells);
  void AddVerbatim(const Line& line, std::span<const std::string_view> cells,
                   std::span<ColumnBuilder> builders) const;
  void AddCell(const Line& line, std::size_t column, std::string_view cell, ColumnBuilder& builder);
  void CheckText(const Line& line, std::size_t column, std::string_view cell) const;
  std::string Place(const Line& line, std::size_t column) const;

  const std::string& source_;
  const TextFormat& format_;
  const ReadOptions& options_;
  std::span<const Request> requests_;
  std::span<const ColumnType> types_;
  std::span<const std::size_t> verbatim_;
  char decimal_;
  std::set<std::size_t> misfits_;
};

}  // namespace poolwise
