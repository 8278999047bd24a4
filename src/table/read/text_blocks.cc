// Reads any text format a block at a time, and works out its columns' types on the way.
#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/builder.h"
#include "table/read/row_parser.h"
#include "table/type_evidence.h"

namespace poolwise {
namespace {

// Column types are settled by the first block.
constexpr std::size_t kBlockBytes = std::size_t{4} << 20U;

class TextDecoder {
 public:
  TextDecoder(Input& input, TextFormat format, const ReadOptions& options, const Context& context)
      : input_(&input),
        format_(std::move(format)),
        options_(&options),
        context_(&context),
        requests_(RequestsFor(format_.names, format_.named, options, input.name())),
        verbatim_(VerbatimColumns(format_.names, options, input.name())) {}

  std::optional<Table> operator()() {
    // Sparse rows are far shorter than their cells, so a block is bounded in those too.
    const std::size_t limit = DivideUp(kBlockBytes, format_.names.size());
    const std::vector<Line> lines = TakeLines(
        *input_, format_.quoting, options_->live ? 1 : kBlockBytes, limit, format_.next_line);
    if (lines.empty()) return std::nullopt;
    Table table = Decode(lines);
    if (table.rows() < lines.size() && format_.layout.format == "delimited") {
      context_->Notice(fmt::format("{}: skipped {} with nothing but delimiters", input_->name(),
                                   Counted(lines.size() - table.rows(), "line")));
    }
    return table;
  }

 private:
  Table Decode(std::span<const Line> lines) {
    SettleDecimalMark(lines);
    if (!types_.empty()) {
      if (options_->live && !unseen_.empty()) Infer(lines, unseen_);
      return ParseOrReport(lines);
    }
    // A few lines nearly always give the types. Only a surprise costs a second look.
    constexpr std::size_t kFewLines = 20;
    InferTypes(lines.first(std::min(lines.size(), kFewLines)));
    try {
      Table table = Parse(lines);
      if (!FindNumbersAmongText(table)) return table;
    } catch (const DataError&) {
      InferTypes(lines);
    }
    return ParseOrReport(lines);
  }

  bool FindNumbersAmongText(const Table& table) {
    bool found = false;
    for (std::size_t i = 0; i < types_.size(); ++i) {
      if (types_[i] == ColumnType::kNumber || !IsOpen(i)) continue;
      types_[i] = TypeEvidence(table.columns()[i]).Type();
      found = found || types_[i] == ColumnType::kNumber;
    }
    return found;
  }

  // Whether only its cells can tell a column's type.
  bool IsOpen(std::size_t i) const {
    return !requests_[i].type && !requests_[i].skip && format_.declared_types.empty();
  }

  // Halves the lines until each fault stands alone.
  Table ParseOrReport(std::span<const Line> lines) const {
    try {
      return Parse(lines);
    } catch (const DataError& error) {
      if (!options_->tolerant) throw;
      if (lines.size() == 1) context_->Notice(error.message());
    }
    if (lines.size() == 1) return parser().Placeholder(lines.front());
    TableBuilder joined;
    joined.Append(ParseOrReport(lines.first(lines.size() / 2)));
    joined.Append(ParseOrReport(lines.subspan(lines.size() / 2)));
    return joined.Finish();
  }

  void InferTypes(std::span<const Line> lines) {
    const std::size_t width = format_.names.size();
    types_.resize(width, ColumnType::kNumber);
    for (std::size_t i = 0; i < width; ++i) {
      if (requests_[i].type) {
        types_[i] = *requests_[i].type;
      } else if (!format_.declared_types.empty()) {
        types_[i] = format_.declared_types[i];
      }
    }
    const Indices open = Where(width, [&](std::size_t i) { return IsOpen(i); });
    if (!open.empty()) Infer(lines, open);
  }

  void Infer(std::span<const Line> lines, const Indices& open) {
    std::vector<TypeEvidence> evidence(types_.size());
    Cells cells;
    for (const Line& line : lines) {
      try {
        if (!parser().Split(line, cells)) continue;
      } catch (const DataError&) {
        continue;  // parsing reports it in its turn
      }
      for (const std::size_t i : open) {
        if (!Contains(options_->missing, cells.views[i])) evidence[i].Add(cells.views[i]);
      }
    }
    for (const std::size_t i : open) types_[i] = evidence[i].Type();
    unseen_ =
        Gather(open, Where(open.size(), [&](std::size_t k) { return evidence[open[k]].empty(); }));
  }

  // The first lines, of a pipe above all, may have had only whole numbers.
  void SettleDecimalMark(std::span<const Line> lines) {
    if (!format_.decimal_open) return;
    const auto has = [&](char mark) {
      return std::ranges::any_of(lines,
                                 [&](const Line& line) { return Contains(line.text, mark); });
    };
    if (has(',') && !has('.')) format_.numbers.decimal = ',';
    format_.decimal_open = !has(',') && !has('.');
  }

  Table Parse(std::span<const Line> lines) const {
    const std::size_t parts = lines.size() * types_.size() < 20'000 ? 1 : context_->threads();
    std::vector<Table> tables(parts);
    context_->For(parts, [&](std::size_t i) {
      const std::size_t begin = lines.size() * i / parts;
      tables[i] = parser().Parse(lines.subspan(begin, lines.size() * (i + 1) / parts - begin));
    });
    if (parts == 1) return tables.front();
    TableBuilder joined;
    for (const Table& table : tables) joined.Append(table, *context_);
    return joined.Finish();
  }

  RowParser parser() const {
    return {input_->name(), format_, *options_, requests_, types_, verbatim_};
  }

  Input* input_;
  TextFormat format_;
  const ReadOptions* options_;
  const Context* context_;
  std::vector<Request> requests_;
  Indices verbatim_;
  std::vector<ColumnType> types_;
  Indices unseen_;  // the columns that have had no value to tell their type by
};

}  // namespace

BlockSource TextBlocks(Input& input, TextFormat format, const ReadOptions& options,
                       const Context& context) {
  const auto require_room = [&input, sparse = format.sparse, quoting = format.quoting,
                             width = format.names.size()] {
    constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
    if (sparse) RequireRoom(PeekLines(input, quoting, kAll, kAll).size(), width, input.name());
  };
  return {TextDecoder(input, std::move(format), options, context), require_room};
}

}  // namespace poolwise
