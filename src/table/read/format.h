// What each file format provides to the reader.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/context.h"
#include "base/sequence.h"
#include "poolwise/read.h"
#include "table/cells.h"
#include "table/read/input.h"
#include "table/read/lines.h"

namespace poolwise {

struct BlockSource {
  // Gives a file's blocks in order, then nothing.
  std::function<std::optional<Table>()> next;
  // Set if the format can tell, before any block is read, that the table is too large to hold in
  // memory. It then throws DataError.
  std::function<void()> require_room;
};

// A text format, once its header has been read and consumed.
struct TextFormat {
  FileLayout layout;
  std::vector<std::string> names;
  bool named = true;
  bool sparse = false;  // A short file may then stand for a table that is too large to hold.
  // It is empty if the types must be inferred from the cells.
  std::vector<ColumnType> declared_types;
  NumberStyle numbers;
  bool decimal_open = false;  // No cell so far has shown which decimal mark is used.
  Quoting quoting;
  std::size_t next_line = 1;
  // Gives a record's cells, or none for a comment. Throws DataError without saying where.
  std::function<void(std::string_view, Cells&)> split;
};

TextFormat OpenDelimited(Input& input, const ReadOptions& options, const Context& context);
bool IsArff(std::string_view head);
TextFormat OpenArff(Input& input);
bool IsLibsvm(std::string_view head);
TextFormat OpenLibsvm(Input& input, const ReadOptions& options);

// A request says how the options want one column read.
struct Request {
  std::optional<ColumnType> type;
  bool skip = false;
};
std::vector<Request> RequestsFor(const std::vector<std::string>& names, bool named,
                                 const ReadOptions& options, const std::string& source);
// Returns the positions of the columns in `options.verbatim`.
Indices VerbatimColumns(const std::vector<std::string>& names, const ReadOptions& options,
                        const std::string& source);

BlockSource TextBlocks(Input& input, TextFormat format, const ReadOptions& options,
                       const Context& context);
BlockSource NpyBlocks(Input& input, const ReadOptions& options);
BlockSource ParquetBlocks(Input& input, const std::string& path, const ReadOptions& options,
                          const Context& context);

}  // namespace poolwise
