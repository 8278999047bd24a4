// Turns the records of any text format into typed columns, a block at a time.
#include <algorithm>
#include <limits>

#include "base/fail.h"
#include "base/sequence.h"
#include "table/builder.h"
#include "table/limits.h"
#include "table/read/format.h"
#include "table/schema.h"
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
        requests_(RequestsFor(format_.names, format_.named, options, input.name())) {}

  std::optional<Table> operator()() {
    // Sparse rows are far shorter than their cells, so a block is bounded in those too.
    const std::size_t most = DivideUp(kBlockBytes, format_.names.size());
    const std::vector<Line> lines = TakeLines(
        *input_, format_.quoting, options_->live ? 1 : kBlockBytes, most, format_.next_line);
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
    const std::vector<ColumnType> guessed = types_;
    try {
      Table table = Parse(lines);
      if (!Contains(types_, ColumnType::kCategory)) return table;
      InferTypes(lines, /*only_categories=*/true);
      if (types_ == guessed) return table;
    } catch (const DataError&) {
      InferTypes(lines);
    }
    return ParseOrReport(lines);
  }

  // All missing, but for the text that is only passed through, by which the row can be found again.
  Table Placeholder(const Line& line) const {
    Cells cells;
    try {
      Split(line, cells);
    } catch (const DataError&) {
      cells.Clear();
    }
    const Indices features =
        options_->schema ? Locate(*options_->schema, format_.names, format_.named, input_->name())
                         : Iota(types_.size());
    std::vector<ColumnBuilder> builders = Builders(1);
    for (std::size_t i = 0; i < builders.size(); ++i) {
      const bool passed = i < cells.views.size() && types_[i] == ColumnType::kCategory &&
                          !Contains(features, i) && IsUtf8(cells.views[i]);
      passed ? builders[i].AddLevel(cells.views[i]) : builders[i].AddMissing();
    }
    return Finish(builders);
  }

  // Halves the lines until each fault stands alone.
  Table ParseOrReport(std::span<const Line> lines) const {
    try {
      return Parse(lines);
    } catch (const DataError& error) {
      if (!options_->tolerant) throw;
      if (lines.size() == 1) context_->Notice(error.what());
    }
    if (lines.size() == 1) {
      return Placeholder(lines.front());
    }
    TableBuilder joined;
    joined.Append(ParseOrReport(lines.first(lines.size() / 2)));
    joined.Append(ParseOrReport(lines.subspan(lines.size() / 2)));
    return joined.Finish();
  }

  void InferTypes(std::span<const Line> lines, bool only_categories = false) {
    const std::size_t width = format_.names.size();
    types_.resize(width, ColumnType::kNumber);
    Indices open;
    for (std::size_t i = 0; i < width; ++i) {
      if (requests_[i].type) {
        types_[i] = *requests_[i].type;
      } else if (!format_.declared_types.empty()) {
        types_[i] = format_.declared_types[i];
      } else if (!requests_[i].skip && (!only_categories || types_[i] == ColumnType::kCategory)) {
        open.push_back(i);
      }
    }
    if (!open.empty()) Infer(lines, open);
  }

  void Infer(std::span<const Line> lines, const Indices& open) {
    std::vector<TypeEvidence> evidence(types_.size());
    Cells cells;
    for (const Line& line : lines) {
      try {
        if (!Split(line, cells)) continue;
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

  // False for a line that holds no row.
  bool Split(const Line& line, Cells& cells) const {
    const std::size_t width = format_.names.size();
    try {
      cells.Clear();
      format_.split(line.text, cells);
      if (cells.views.empty()) return false;
      // Spreadsheets pad with rows of bare delimiters, but a stream must keep its lines in step.
      if (cells.views.front().empty() && cells.Filled() == 0 && width > 1 && !options_->tolerant)
        return false;
      while (cells.views.size() > width && cells.views.back().empty()) cells.views.pop_back();
      if (cells.views.size() != width) {
        Fail<DataError>(
            "found {}, but the table has {}. Fix the line, or name the right --delimiter.",
            Counted(cells.views.size(), "cell"), Counted(width, "column"));
      }
    } catch (const DataError& error) {
      Fail<DataError>("{}, line {}: {}", input_->name(), line.number, error.what());
    }
    return true;
  }

  Table Parse(std::span<const Line> lines) const {
    const std::size_t parts = lines.size() * types_.size() < 20'000 ? 1 : context_->threads();
    std::vector<Table> tables(parts);
    context_->For(parts, [&](std::size_t i) {
      const std::size_t begin = lines.size() * i / parts;
      tables[i] = ParsePart(lines.subspan(begin, lines.size() * (i + 1) / parts - begin));
    });
    if (parts == 1) return tables.front();
    TableBuilder joined;
    for (const Table& table : tables) joined.Append(table);
    return joined.Finish();
  }

  std::vector<ColumnBuilder> Builders(std::size_t rows) const {
    std::vector<ColumnBuilder> builders;
    for (std::size_t i = 0; i < types_.size(); ++i)
      builders.emplace_back(format_.names[i], types_[i]).Reserve(rows);
    return builders;
  }

  Table Finish(std::vector<ColumnBuilder>& builders) const {
    return Table(Map(Iota(builders.size()), [&](std::size_t i) { return builders[i].Finish(); }),
                 input_->name(), format_.named);
  }

  Table ParsePart(std::span<const Line> lines) const {
    std::vector<ColumnBuilder> builders = Builders(lines.size());
    Cells cells;
    for (const Line& line : lines) {
      if (!Split(line, cells)) continue;
      for (std::size_t i = 0; i < builders.size(); ++i)
        AddCell(line, i, cells.views[i], builders[i]);
    }
    return Finish(builders);
  }

  void AddCell(const Line& line, std::size_t column, std::string_view cell,
               ColumnBuilder& builder) const {
    if (requests_[column].skip || IsBlank(cell) || Contains(options_->missing, cell)) {
      builder.AddMissing();
    } else if (builder.type() == ColumnType::kCategory) {
      const std::size_t known = builder.level_count();
      builder.AddLevel(cell);
      if (builder.level_count() > known) CheckText(line, column, cell);
    } else if (const auto value = ParseNumber(cell, format_.numbers)) {
      builder.AddNumber(*value);
    } else {
      if (!IsMissingNumber(cell)) FailOnNumber(line, column, cell);
      builder.AddMissing();
    }
  }

  std::string Place(const Line& line, std::size_t column) const {
    return fmt::format("{}, line {}, column {}", input_->name(), line.number,
                       Quoted(format_.names[column]));
  }

  void CheckText(const Line& line, std::size_t column, std::string_view cell) const {
    if (cell.size() > limits::kCellBytes) {
      Fail<DataError>("{}: the cell is over {} bytes long. Look for an unclosed quote.",
                      Place(line, column), limits::kCellBytes);
    }
    if (!IsUtf8(cell)) {
      Fail<DataError>("{}: the text is not UTF-8. Name its encoding, as in --encoding latin1.",
                      Place(line, column));
    }
  }

  [[noreturn]] void FailOnNumber(const Line& line, std::size_t column,
                                 std::string_view cell) const {
    CheckText(line, column, cell);
    const bool marks = ParseNumber(cell, {'.', true}) || ParseNumber(cell, {',', true});
    std::string fix =
        marks ? "Say which mark is the decimal one with --decimal"
              : fmt::format("Fix the cell, or read such cells as missing with --missing {}",
                            Quoted(cell));
    if (!requests_[column].type) fix += ", or the column as text with --categorical";
    Fail<DataError>("{}: expected a number, found {}.\n{}.", Place(line, column), Quoted(cell),
                    fix);
  }

  Input* input_;
  TextFormat format_;
  const ReadOptions* options_;
  const Context* context_;
  std::vector<Request> requests_;
  std::vector<ColumnType> types_;
  Indices unseen_;  // the columns that have had no value to tell their type by
};

std::vector<Line> FindLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t most,
                            std::size_t& next_line, std::size_t& used) {
  const std::size_t first_line = next_line;
  for (input.Fill(bytes);; input.Fill(input.held().size() + (bytes == 1 ? 1 : kHeadBytes))) {
    std::vector<Line> lines;
    next_line = first_line;
    used = SplitLines(input.held(), input.ended(), quoting, most, next_line, lines);
    if (!lines.empty() || input.ended()) return lines;
    if (input.held().size() > limits::kLineBytes) {
      Fail<DataError>("{}, line {}: no row ends within {} bytes. Look for an unclosed quote.",
                      input.name(), first_line, limits::kLineBytes);
    }
  }
}

}  // namespace

std::vector<Line> TakeLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t most,
                            std::size_t& next_line) {
  std::size_t used = 0;
  std::vector<Line> lines = FindLines(input, quoting, bytes, most, next_line, used);
  input.Consume(used);
  return lines;
}

std::vector<Line> PeekLines(Input& input, Quoting quoting, std::size_t bytes, std::size_t most) {
  std::size_t line = 1;
  std::size_t used = 0;
  return FindLines(input, quoting, bytes, most, line, used);
}

BlockSource TextBlocks(Input& input, TextFormat format, const ReadOptions& options,
                       const Context& context) {
  return TextDecoder(input, std::move(format), options, context);
}

}  // namespace poolwise
