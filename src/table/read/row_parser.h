// Turns the records of any text format into columns whose types are known.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "table/builder.h"
#include "table/read/format.h"

namespace poolwise {

// Errors name the file, the line and the column. Safe to use from several threads.
class RowParser {
 public:
  // Keeps references to all of its arguments.
  RowParser(const std::string& source, const TextFormat& format, const ReadOptions& options,
            std::span<const Request> requests, std::span<const ColumnType> types,
            std::span<const std::size_t> verbatim);

  // Returns false for a line that holds no row.
  bool Split(const Line& line, Cells& cells) const;
  Table Parse(std::span<const Line> lines) const;
  // Makes a row to stand for a malformed line. All its cells are missing, except for its label and
  // its verbatim cells, by which the row can be found again.
  Table Placeholder(const Line& line) const;

 private:
  // Returns a builder for each column, followed by one for each verbatim copy.
  std::vector<ColumnBuilder> Builders(std::size_t rows) const;
  Table Finish(std::vector<ColumnBuilder>& builders) const;
  bool AddPlainRow(const Line& line, std::span<ColumnBuilder> builders,
                   std::span<std::string_view> cells) const;
  void AddVerbatim(const Line& line, std::span<const std::string_view> cells,
                   std::span<ColumnBuilder> builders) const;
  void AddCell(const Line& line, std::size_t column, std::string_view cell,
               ColumnBuilder& builder) const;
  void CheckText(const Line& line, std::size_t column, std::string_view cell) const;
  [[noreturn]] void FailOnNumber(const Line& line, std::size_t column, std::string_view cell) const;
  std::string Place(const Line& line, std::size_t column) const;

  const std::string& source_;
  const TextFormat& format_;
  const ReadOptions& options_;
  std::span<const Request> requests_;
  std::span<const ColumnType> types_;
  std::span<const std::size_t> verbatim_;
};

}  // namespace poolwise
