// Picks a file's format by its first bytes.
#include <algorithm>

#include "base/fail.h"
#include "poolwise/read.h"
#include "table/builder.h"
#include "table/column_finder.h"
#include "table/limits.h"
#include "table/read/format.h"
#include "table/schema.h"

namespace poolwise {
namespace {

void CheckOptions(const ReadOptions& options) {
  if (options.decimal && *options.decimal != '.' && *options.decimal != ',') {
    Fail<OptionError>("{} is {}; give a point or a comma", Mention(&ReadOptions::decimal),
                      Quoted({&*options.decimal, 1}));
  }
  if (options.delimiter && Contains(std::string_view("\"\r\n"), *options.delimiter)) {
    Fail<OptionError>("{} cannot be a quote or a line break", Mention(&ReadOptions::delimiter));
  }
}

void RequireText(const Input& input) {
  const std::string_view head = input.held().substr(0, kHeadBytes);
  if (head.starts_with("PK\x03\x04") || head.starts_with("\xD0\xCF\x11\xE0")) {
    Fail<DataError>("{} is a spreadsheet or a zip archive. Save the table as CSV.", input.name());
  }
  // The last letter may be cut in two.
  const auto last =
      std::find_if(head.rbegin(), head.rend(), [](unsigned char c) { return c < 0x80; });
  if (!IsUtf8({head.begin(), last.base()})) {
    Fail<DataError>("{} is not UTF-8 text. Name its encoding, as in {} or {}.", input.name(),
                    Mention(&ReadOptions::encoding, "windows-1252"),
                    Mention(&ReadOptions::encoding, "utf-16"));
  }
}

// Formats that bring their own types are converted to those that the options ask for.
BlockSource Retyped(BlockSource blocks, const ReadOptions& options) {
  blocks.next = [next = std::move(blocks.next), &options]() -> std::optional<Table> {
    const std::optional<Table> block = next();
    if (!block) return std::nullopt;
    const auto requests = RequestsFor(block->names(), block->named(), options, block->source());
    std::vector<Column> columns = block->columns();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (requests[i].type) columns[i] = columns[i].As(*requests[i].type);
    }
    return Table(std::move(columns), block->source(), block->named())
        .WithVerbatim(block->verbatim());
  };
  return blocks;
}

}  // namespace

std::vector<Request> RequestsFor(const std::vector<std::string>& names, bool named,
                                 const ReadOptions& options, const std::string& source) {
  if (names.size() > limits::kColumns) {
    Fail<DataError>("{} has {} columns; the limit is {}.", source, names.size(), limits::kColumns);
  }
  std::vector<Request> requests(names.size(), {std::nullopt, options.schema.has_value()});
  const ColumnFinder finder(names, source);
  const auto request = [&](const std::vector<std::string>& columns, Request wanted) {
    for (const std::string& name : columns) requests[finder.Position(name)] = wanted;
  };
  request(options.skip, {std::nullopt, true});
  request(options.numeric, {ColumnType::kNumber});
  request(options.categorical, {ColumnType::kCategory});
  if (options.schema) {
    const Indices positions = Locate(*options.schema, names, named, source);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      requests[positions[i]] = {options.schema->fields[i].type};
    }
  }
  return requests;
}

Indices VerbatimColumns(const std::vector<std::string>& names, const ReadOptions& options,
                        const std::string& source) {
  const ColumnFinder finder(names, source);
  return Map(options.verbatim, [&](const std::string& name) { return finder.Position(name); });
}

struct TableReader::State {
  State(const std::string& path, ReadOptions given, Runtime given_runtime)
      : options(std::move(given)),
        runtime(std::move(given_runtime)),
        context(runtime),
        input(path, options, context) {
    input.Fill(options.live ? 1 : kHeadBytes);
    if (input.held().starts_with("\x93NUMPY")) {
      layout = {.format = "npy", .header = false};
      blocks = Retyped(NpyBlocks(input, options), options);
    } else if (input.held().starts_with("PAR1\x15")) {
      layout.format = "parquet";
      blocks = Retyped(ParquetBlocks(input, path, options, context), options);
    } else {
      OpenText();
    }
  }

  void OpenText() {
    if (input.held().starts_with("\xEF\xBB\xBF")) input.Consume(3);
    if (options.live) PeekLines(input, {}, 1, 1);
    RequireText(input);
    const std::string_view head = input.held().substr(0, kHeadBytes);
    TextFormat format;
    if (IsArff(head)) {
      format = OpenArff(input);
    } else if (!options.delimiter && IsLibsvm(head)) {
      format = OpenLibsvm(input, options);
    } else {
      format = OpenDelimited(input, options, context);
    }
    layout = format.layout;
    blocks = TextBlocks(input, std::move(format), options, context);
  }

  ReadOptions options;
  Runtime runtime;
  Context context;
  Input input;
  FileLayout layout;
  BlockSource blocks;
  bool has_rows = false;
};

TableReader::TableReader(const std::string& path, const ReadOptions& options,
                         const Runtime& runtime) {
  CheckOptions(options);
  state_ = std::make_unique<State>(path, options, runtime);
}

TableReader::~TableReader() = default;

const FileLayout& TableReader::layout() const { return state_->layout; }

std::optional<Table> TableReader::Next() {
  while (std::optional<Table> block = state_->blocks.next()) {
    if (block->rows() == 0) continue;
    state_->has_rows = true;
    return block;
  }
  if (!state_->has_rows) Fail<DataError>("{} has no rows.", state_->input.name());
  return std::nullopt;
}

bool TableReader::ended_mid_line() const {
  const std::string& format = state_->layout.format;
  return format != "npy" && format != "parquet" && state_->input.ended_mid_line();
}

Table TableReader::ReadAll() {
  if (state_->blocks.require_room) state_->blocks.require_room();
  TableBuilder all;
  while (const std::optional<Table> block = Next()) all.Append(*block, state_->context);
  return all.Finish();
}

Table ReadTable(const std::string& path, const ReadOptions& options, const Runtime& runtime) {
  return TableReader(path, options, runtime).ReadAll();
}

Dataset ReadDataset(const std::string& path, const Roles& roles, ReadOptions options,
                    const Runtime& runtime) {
  for (const std::string& name : {roles.target, roles.groups, roles.domains}) {
    if (!name.empty()) options.categorical.push_back(name);
  }
  if (!roles.weights.empty()) options.numeric.push_back(roles.weights);
  std::ranges::copy(roles.ignore, std::back_inserter(options.skip));
  Dataset data = AssignRoles(ReadTable(path, options, runtime), roles, runtime,
                             options.schema ? &*options.schema : nullptr);
  data.readers = Readers::Of(path == "-" ? "/dev/stdin" : path);
  return data;
}

}  // namespace poolwise
