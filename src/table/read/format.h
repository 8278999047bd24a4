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
#include "table/read/input.h"
#include "table/read/lines.h"
#include "table/requests.h"

namespace poolwise {

struct BlockSource {
  // Gives a file's blocks in order, then nothing.
  std::function<std::optional<Table>()> next;
  // Set if the format can tell, before any block is read, that the table is too large to hold in
  // memory. It then throws DataError.
  std::function<void()> require_room;
  // Set if the format reads all the rows that are left better than block by block.
  std::function<Table()> all;
};

// A text format, once its header has been read and consumed.
struct TextFormat {
  FileLayout layout;
  std::vector<std::string> names;
  bool named = true;
  bool sparse = false;  // A short file may then stand for a table that is too large to hold.
  std::vector<Request> declared;  // It is empty unless the file says how to read its columns.
  char decimal = '.';             // It is zero if the first lines do not show the decimal mark.
  std::string header;             // Files that were joined repeat this line.
  Quoting quoting;
  std::size_t next_line = 1;
  // Gives a record's cells, or none for a comment. Throws DataError without saying where.
  std::function<void(std::string_view, Cells&)> split;
};

TextFormat OpenDelimited(Input& input, const ReadOptions& options, const Context& context);
// ARFF rows may end with a weight, which becomes a column of this name.
inline constexpr std::string_view kArffWeight = "{weight}";
bool IsArff(std::string_view head);
TextFormat OpenArff(Input& input, const ReadOptions& options);
bool IsLibsvm(std::string_view head);
TextFormat OpenLibsvm(Input& input, const ReadOptions& options);
// Adds a field for each feature of a LIBSVM table that the schema lacks.
Schema WithAllFeatures(Schema schema, const Table& table);

// Returns the positions of the columns in `options.verbatim`.
Indices VerbatimColumns(const std::vector<std::string>& names, const ReadOptions& options,
                        const std::string& source);

BlockSource TextBlocks(Input& input, TextFormat format, const ReadOptions& options,
                       const Context& context);
BlockSource NpyBlocks(Input& input, const ReadOptions& options);
BlockSource ParquetBlocks(Input& input, const std::string& path, const ReadOptions& options);

}  // namespace poolwise
