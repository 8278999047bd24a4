// Reads any text format a block at a time. Plain numbers are parsed as the lines are cut. Every
// other column is first collected as text, and then read as a data frame's would be.
#include <algorithm>
#include <limits>
#include <map>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/builder.h"
#include "table/inference.h"
#include "table/read/row_parser.h"

namespace poolwise {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{4} << 20U;

class TextDecoder {
 public:
  TextDecoder(Input& input, TextFormat format, const ReadOptions& options, const Context& context)
      : input_(input),
        format_(std::move(format)),
        options_(options),
        context_(context),
        requests_(RequestsFor(format_.names, format_.named, options, input.name())),
        verbatim_(VerbatimColumns(format_.names, options, input.name())),
        guessed_(requests_.size()) {
    const char delimiter = format_.layout.delimiter;
    origin_ = {.given_decimal = options.decimal.value_or(0),
               .shown_decimal = format_.decimal,
               .usual_decimal = delimiter == ';' ? '\0' : '.',
               .missing = options.missing};
    // Until the decimal mark is known, only whole numbers are plain.
    plain_decimal_ = format_.decimal == 0 && delimiter == ',' ? '.' : format_.decimal;
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      Request& request = requests_[i];
      const Request* declared = format_.declared.empty() ? nullptr : &format_.declared[i];
      const bool further = options.widen && format_.layout.format == "libsvm";
      if (declared != nullptr && !request.type &&
          (!request.skip || further || declared->format.declared))
        request = *declared;
      const bool plain = request.type.value_or(ColumnType::kNumber) == ColumnType::kNumber &&
                         (format_.decimal != 0 || request.format.thousands != '.');
      held_as_.push_back(plain ? ColumnType::kNumber : ColumnType::kCategory);
    }
  }

  // The first block in which a column has a value settles its type.
  std::optional<Table> Next() {
    // Sparse rows are far shorter than their cells, so a block is bounded in those too.
    const std::size_t limit = DivideUp(kBlockBytes, format_.names.size());
    const std::vector<Line> lines = TakeLines(
        input_, format_.quoting, options_.live ? 1 : kBlockBytes, limit, format_.next_line);
    if (lines.empty()) return std::nullopt;
    Table table = options_.tolerant ? DecodeTolerantly(lines) : Decode(lines);
    if (table.rows() < lines.size() && format_.layout.format == "delimited") {
      context_.Notice(fmt::format("{}: skipped {} with nothing but delimiters or the header",
                                  input_.name(), Counted(lines.size() - table.rows(), "line")));
    }
    return table;
  }

  // Here all the rows settle a column's type, unless the first block shows that it holds numbers.
  Table All() {
    deferring_ = !options_.tolerant;
    TableBuilder all;
    while (const std::optional<Table> block = Next()) all.Append(*block, context_);
    const Table table = all.Finish();
    std::vector<Column> columns = table.columns();
    const std::vector deferred(deferred_.begin(), deferred_.end());
    context_.For(deferred.size(), [&](std::size_t k) {
      const auto& [i, error] = deferred[k];
      try {
        columns[i] = Settle(columns[i], Infer(i, columns[i]), origin_);
      } catch (const DataError&) {
        if (error.empty()) throw;
        throw DataError(error);  // This one knows its line.
      }
    });
    ShareDateOrder(columns, origin_);
    return Table(std::move(columns), table.source(), table.named()).WithVerbatim(table.verbatim());
  }

 private:
  Table Decode(std::span<const Line> lines) {
    const Table cells = Cut(lines);
    InferTypes(cells);
    return Read(cells, lines);
  }

  Table DecodeTolerantly(std::span<const Line> lines) {
    if (!std::ranges::all_of(Iota(requests_.size()), [&](std::size_t i) { return IsSettled(i); })) {
      InferTypes(Isolate(
          lines, [&](auto part) { return Cut(part); },
          [&](const Line& line, const DataError&) { return parser().Placeholder(line); }));
    }
    return Isolate(
        lines, [&](auto part) { return Read(Cut(part), part); },
        [&](const Line& line, const DataError& error) {
          context_.Notice(error.message());
          return Read(parser().Placeholder(line), {&line, 1});
        });
  }

  // Halves the lines until each fault stands alone, and takes `stand_in` for its row.
  template <typename Decoder, typename StandIn>
  static Table Isolate(std::span<const Line> lines, const Decoder& decode,
                       const StandIn& stand_in) {
    try {
      return decode(lines);
    } catch (const DataError& error) {
      if (lines.size() == 1) return stand_in(lines.front(), error);
    }
    TableBuilder joined;
    joined.Append(Isolate(lines.first(lines.size() / 2), decode, stand_in));
    joined.Append(Isolate(lines.subspan(lines.size() / 2), decode, stand_in));
    return joined.Finish();
  }

  // Returns columns of plain numbers, and the text of all other columns.
  Table Cut(std::span<const Line> lines) {
    // A few lines nearly always show which columns are which. Only a surprise costs a second pass.
    constexpr std::size_t kFewLines = 20;
    if (!std::exchange(started_, true) && lines.size() > kFewLines) Cut(lines.first(kFewLines));
    const std::size_t parts = lines.size() * requests_.size() < 20'000 ? 1 : context_.threads();
    std::vector<Table> tables(parts);
    std::vector parsers(parts, parser());
    context_.For(parts, [&](std::size_t i) {
      const std::size_t begin = lines.size() * i / parts;
      tables[i] = parsers[i].Parse(lines.subspan(begin, lines.size() * (i + 1) / parts - begin));
    });
    bool surprised = false;
    for (const RowParser& one : parsers) {
      for (const std::size_t i : one.misfits()) held_as_[i] = ColumnType::kCategory;
      surprised = surprised || !one.misfits().empty();
    }
    if (surprised) return Cut(lines);
    if (parts == 1) return tables.front();
    TableBuilder joined;
    for (const Table& table : tables) joined.Append(table, context_);
    return joined.Finish();
  }

  bool IsSettled(std::size_t i) const {
    return requests_[i].type || requests_[i].skip || deferred_.contains(i);
  }

  Request Infer(std::size_t i, const Column& column) const {
    Request inferred = InferType(column);
    if (options_.plain_types && !IsPlain(inferred)) return {ColumnType::kCategory};
    inferred.format.date_order = requests_[i].format.date_order;
    return inferred;
  }

  void InferTypes(const Table& cells) {
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      if (IsSettled(i) || !cells.columns()[i].has_value()) continue;
      const Column column = Convert(cells.columns()[i], cells.columns()[i].type(), {}, origin_);
      Request inferred = column.holds_numbers() ? Request{ColumnType::kNumber} : Infer(i, column);
      if (inferred.type != ColumnType::kNumber && deferring_) {
        deferred_[i] = "";
        continue;
      }
      if (inferred.type == ColumnType::kDate) {
        const Column dates = Settle(column, inferred, origin_);
        inferred = {dates.type(), dates.format()};
      }
      if (column.holds_numbers() && format_.decimal == ',') inferred.format.decimal = ',';
      requests_[i] = std::move(inferred);
      guessed_[i] = true;
    }
  }

  // Reads each column as its type. What one block shows of a format holds for the later ones.
  Table Read(const Table& cells, std::span<const Line> lines) {
    Origin origin = origin_;
    origin.row_name = [&](std::size_t row) {
      Cells unused;
      const auto line = std::ranges::find_if(
          lines, [&](const Line& one) { return parser().Split(one, unused) && row-- == 0; });
      return fmt::format("{}, line {}", input_.name(), line->number);
    };
    std::vector<Column> columns = cells.columns();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      Request& request = requests_[i];
      origin.may_retype = guessed_[i];
      try {
        columns[i] = request.type ? request.Read(columns[i], origin)
                                  : Convert(columns[i], columns[i].type(), {}, origin);
        if (request.type) request.format = columns[i].format();
      } catch (const DataError& error) {
        if (!deferring_ || !guessed_[i]) throw;
        // The rest of the file may show that these are codes, or what their marks mean.
        request = {};
        deferred_[i] = error.message();
      }
    }
    return Table(std::move(columns), cells.source(), cells.named()).WithVerbatim(cells.verbatim());
  }

  RowParser parser() const {
    return {input_.name(), format_, options_, requests_, held_as_, verbatim_, plain_decimal_};
  }

  Input& input_;
  TextFormat format_;
  const ReadOptions& options_;
  const Context& context_;
  Origin origin_;
  char plain_decimal_;
  std::vector<Request> requests_;
  Indices verbatim_;
  std::vector<ColumnType> held_as_;
  std::vector<bool> guessed_;  // The cells, and no option, gave these columns their types.
  bool started_ = false;
  bool deferring_ = false;
  // These columns stay text until the end. Each has the error, if any, that it gave as numbers.
  std::map<std::size_t, std::string> deferred_;
};

}  // namespace

BlockSource TextBlocks(Input& input, TextFormat format, const ReadOptions& options,
                       const Context& context) {
  const auto require_room = [&input, sparse = format.sparse, quoting = format.quoting,
                             width = format.names.size()] {
    constexpr std::size_t kAll = std::numeric_limits<std::size_t>::max();
    if (sparse) RequireRoom(PeekLines(input, quoting, kAll, kAll).size(), width, input.name());
  };
  const auto decoder = std::make_shared<TextDecoder>(input, std::move(format), options, context);
  return {[decoder] { return decoder->Next(); }, require_room,
          [decoder] { return decoder->All(); }};
}

}  // namespace poolwise
