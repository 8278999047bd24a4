// Picks a file's format by its first bytes.
#include <algorithm>

#include "base/fail.h"
#include "poolwise/read.h"
#include "poolwise/types.h"
#include "table/builder.h"
#include "table/column_finder.h"
#include "table/column_stats.h"
#include "table/inference.h"
#include "table/labels.h"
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

// Formats that bring their own types are read as data frames are.
BlockSource Retyped(BlockSource blocks, const ReadOptions& options, const Context& context) {
  const auto raw = blocks.next;
  const auto settle = [&options](const Table& block) {
    return SettleTypes(block, options).WithVerbatim(block.verbatim());
  };
  blocks.next = [=]() -> std::optional<Table> {
    const std::optional<Table> block = raw();
    return block ? std::optional(settle(*block)) : std::nullopt;
  };
  blocks.all = [=, &context] {
    TableBuilder all;
    while (const std::optional<Table> block = raw()) all.Append(*block, context);
    const Table table = all.Finish();
    return table.rows() == 0 ? table : settle(table);
  };
  return blocks;
}

}  // namespace

Indices VerbatimColumns(const std::vector<std::string>& names, const ReadOptions& options,
                        const std::string& source) {
  if (options.all_verbatim) return Iota(names.size());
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
      blocks = Retyped(NpyBlocks(input, options), options, context);
    } else if (input.held().starts_with("PAR1\x15")) {
      layout.format = "parquet";
      blocks = Retyped(ParquetBlocks(input, path, options), options, context);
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
      format = OpenArff(input, options);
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
  ReadOptions all = options;
  if (all.schema) std::ranges::copy(all.schema->missing, std::back_inserter(all.missing));
  state_ = std::make_unique<State>(path, std::move(all), runtime);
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
  Table table = state_->blocks.all();
  if (table.rows() == 0 && !state_->has_rows)
    Fail<DataError>("{} has no rows.", state_->input.name());
  return table;
}

Table ReadTable(const std::string& path, const ReadOptions& options, const Runtime& runtime) {
  return TableReader(path, options, runtime).ReadAll();
}

namespace {

// Takes a target of numbers that cannot be classes for a regression. The labels were read as text,
// so their decimal mark is settled here as the file's other cells were.
void GuessTask(Dataset& data, const ReadOptions& options, const FileLayout& layout,
               const Context& context) {
  // With more numbers than this as its classes, a user may well have meant a regression.
  constexpr std::size_t kManyClasses = 20;
  const std::size_t values = UsedCodes(*data.labels).size();
  if (values <= kManyClasses) return;
  const Request inferred = InferType(*data.labels);
  if (inferred.type != ColumnType::kNumber) return;
  const std::string target = Quoted(data.labels->name());
  if (LookLikeClasses(*data.labels)) {
    context.Notice(fmt::format(
        "each of the {} numbers in the target {} is taken as a class; to predict it as a quantity, "
        "give {}",
        values, target, Spelled("--task regress", "task=\"regress\"", "`Task::kRegress`")));
    return;
  }
  data.SetTargets(
      inferred.Read(*data.labels, {.given_decimal = options.decimal.value_or('\0'),
                                   .shown_decimal = layout.decimal == ',' ? ',' : '\0',
                                   .usual_decimal = layout.delimiter == ';' ? '\0' : '.'}));
  context.Notice(fmt::format(
      "the target {} has too many values to be classes, so this is a regression", target));
}

}  // namespace

Dataset ReadDataset(const std::string& path, const Roles& roles, ReadOptions options,
                    const Runtime& runtime) {
  Roles all = WithTypedColumns(roles, options);
  const DomainColumn by(roles.domains);
  all.domains = by.name;
  for (const std::string& name : {all.groups, all.domains}) {
    if (!name.empty()) options.categorical.push_back(name);
  }
  if (!roles.target.empty())
    (roles.task == Task::kRegress ? options.numeric : options.categorical).push_back(roles.target);
  if (!roles.weights.empty()) options.numeric.push_back(roles.weights);
  std::ranges::copy(roles.ignore, std::back_inserter(options.skip));
  TableReader reader(path, options, runtime);
  const Table table = reader.ReadAll();
  if (reader.layout().format == "arff" && roles.weights.empty() &&
      table.columns().back().name() == kArffWeight)
    all.weights = kArffWeight;
  const bool widened = options.schema && options.widen && reader.layout().format == "libsvm";
  if (widened) options.schema = WithAllFeatures(*options.schema, table);
  Dataset data = AssignRoles(table, all, runtime, options.schema ? &*options.schema : nullptr);
  std::ranges::copy(options.missing, std::back_inserter(data.schema.missing));
  if (!roles.task && data.labels && !data.labels->holds_numbers())
    GuessTask(data, options, reader.layout(), Context(runtime));
  if (data.domains) data.domains = by.Domains(table.at(by.name));
  data.widened = widened;
  SortUnique(data.schema.missing);
  data.readers = Readers::Of(path == "-" ? "/dev/stdin" : path);
  return data;
}

}  // namespace poolwise
