// Reads tables from files: delimited text, ARFF, LIBSVM text, .npy and Parquet, gzipped or not.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "poolwise/option.h"
#include "poolwise/runtime.h"
#include "poolwise/table.h"

struct ArrowArrayStream;

namespace poolwise {

// Whatever is left unset is worked out from the file.
struct ReadOptions {
  std::optional<char> delimiter;
  std::optional<char> decimal;
  std::optional<bool> header;
  std::vector<std::string> missing;
  std::vector<std::string> categorical;
  // Each is COLUMN=TYPE, where TYPE is a `ColumnType`'s name, or date:dmy or date:mdy.
  std::vector<std::string> types;
  std::string encoding;
  // Reads these fields by their types. Of the other columns, only those in `categorical` and
  // `numeric` are read; the rest come back as missing.
  std::optional<Schema> schema;
  // Set this to read a LIBSVM file's further features too. They come after the schema's fields.
  bool widen = false;
  std::vector<std::string> numeric;
  // These columns come back as missing, whatever they hold.
  std::vector<std::string> skip;
  // Set this for a pipe, to get rows as they arrive. The layout is then judged by the first ones.
  bool live = false;
  // A malformed row gets a notice and comes back with every cell missing. Cells cannot span lines.
  bool tolerant = false;
  // These columns are also copied into `Table::verbatim`, exactly as the file spells them.
  std::vector<std::string> verbatim;
  // Set this to copy every column so. A text file then adds each row's line, as `kLineColumn`.
  bool all_verbatim = false;
  static constexpr std::string_view kLineColumn = "{line}";
  // Set this to get only numbers and categories. Dates and the like then keep their spelling.
  bool plain_types = false;
  // It is called several times a second while a pipe has nothing to read.
  std::function<void()> on_idle;

  std::vector<Option> Declare() {
    return {
        {categorical,
         {.name = "categorical",
          .help = "Columns, by name or 1-based position, that are read as categories.",
          .value = "COLS"}},
        {types,
         {.name = "types",
          .help = "How to read a column: as number, category, text, date, date:dmy, date:mdy, "
                  "time, id or vector.",
          .flag = "--type",
          .value = "COL=TYPE",
          .repeated = true}},
        {missing,
         {.name = "missing",
          .help = "A further spelling of a missing cell, in any column.",
          .value = "TEXT",
          .repeated = true}},
        {delimiter,
         {.name = "delimiter",
          .help = "The character between cells, or tab, or space for any run of blanks.",
          .value = "CHAR"}},
        {decimal, {.name = "decimal", .help = "The decimal mark.", .value = "CHAR"}},
        {header,
         {.name = "header",
          .help = "Take the first row for the names of the columns.",
          .flag = "--header",
          .off_flag = "--no-header"}},
        {encoding,
         {.name = "encoding",
          .help = "The encoding as iconv names it, if it is not UTF-8.",
          .value = "NAME"}},
    };
  }
};

// Describes how a file was understood.
struct FileLayout {
  std::string format;  // It is "delimited", "arff", "libsvm", "npy" or "parquet".
  char delimiter = ',';
  char decimal = '.';
  bool header = true;
  std::size_t title_lines = 0;
};

// Reads a file a few megabytes at a time. The path "-" is standard input.
class TableReader {
 public:
  TableReader(const std::string& path, const ReadOptions& options, const Runtime& runtime = {});
  TableReader(const TableReader&) = delete;
  TableReader& operator=(const TableReader&) = delete;
  ~TableReader();

  const FileLayout& layout() const;
  // Returns the next rows, or nothing at the end. Throws DataError if the file has no rows at all.
  std::optional<Table> Next();
  // Returns whether the last row that `Next` gave ends the input without a line break. A program
  // may still be writing such a row.
  bool ended_mid_line() const;
  // Reads all the rows that are left.
  Table ReadAll();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Table ReadTable(const std::string& path, const ReadOptions& options = {},
                const Runtime& runtime = {});

// Takes over an Arrow C stream and reads it to its end.
Table ImportArrow(ArrowArrayStream& stream, const Runtime& runtime = {});

// Adds the columns that `options.types` names to `roles.include`.
Roles WithTypedColumns(Roles roles, const ReadOptions& options);

// Reads a file and assigns its roles. Labels, groups and domains are read as categories.
// `roles.domains` may name a period too, as `DomainColumn` describes.
Dataset ReadDataset(const std::string& path, const Roles& roles, ReadOptions options = {},
                    const Runtime& runtime = {});

}  // namespace poolwise
